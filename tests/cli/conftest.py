import json

import pytest

from jam_edge.cli.main import run


@pytest.fixture
def jam_edge(capsys, tmp_path, monkeypatch):
    """Runs a command in an empty folder, checks its status, and returns what it printed."""
    monkeypatch.chdir(tmp_path)

    def call(line, *more, fails=False):
        status = run([*line.split(), *map(str, more)])
        out, err = capsys.readouterr()
        assert bool(status) == fails, err
        if fails:
            assert not out and err.startswith("Error: ") and err.count("\n") == 1
            return err
        return [json.loads(record) for record in out.splitlines()] if "--json" in line else out

    return call
