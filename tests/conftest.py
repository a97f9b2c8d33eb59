import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("repeatable", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("repeatable")


@pytest.fixture(scope="session")
def recordings():
    """The folder of public recordings, which are not part of the project."""
    folder = os.environ.get("JAM_EDGE_RECORDINGS")
    if not folder:
        pytest.skip("JAM_EDGE_RECORDINGS does not name a folder of public recordings")
    return Path(folder)
