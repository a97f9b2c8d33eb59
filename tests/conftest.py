import os
from contextlib import contextmanager
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("repeatable", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("repeatable")

# What the extras bring. A test that fails for want of one of these is skipped instead.
EXTRAS = {
    *("pynq", "pynqmetadata", "pyfftw", "amaranth", "build"),
    *("torch", "brevitas", "joblib", "safetensors", "sklearn", "onnxoptimizer"),
    *("IPython", "ipywidgets", "nbclient", "nbformat"),
}


@contextmanager
def extras_may_be_missing():
    try:
        yield
    except Exception as error:
        cause = error
        while cause:
            if isinstance(cause, ModuleNotFoundError) and cause.name in EXTRAS:
                pytest.skip(f"{cause.name} is not installed", allow_module_level=True)
            cause = cause.__cause__
        raise


class Module(pytest.Module):
    def collect(self):
        with extras_may_be_missing():
            return super().collect()


def pytest_pycollect_makemodule(module_path, parent):
    return Module.from_parent(parent, path=module_path)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    with extras_may_be_missing():
        return (yield)


pytest_runtest_setup = pytest_runtest_call


@pytest.fixture(scope="session")
def recordings():
    """The folder of public recordings, which are not part of the project."""
    folder = os.environ.get("JAM_EDGE_RECORDINGS")
    if not folder:
        pytest.skip("JAM_EDGE_RECORDINGS does not name a folder of public recordings")
    return Path(folder)
