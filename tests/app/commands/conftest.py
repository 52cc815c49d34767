from typing import NamedTuple

import pytest

from vkcity.app.cli import main


class Result(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def vkcity(capsys, tmp_path, monkeypatch):
    """Runs a command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("VKCITY_TRACEBACK", raising=False)

    def run(line):
        with pytest.raises(SystemExit) as stop:
            main(line.split())
        return Result(stop.value.code, *capsys.readouterr())

    return run
