import pytest

from memfoam.cli import main
from tb.cli.support import Outcome


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def memfoam(capfd):
    """Run a command line in this process."""

    def run(line, *more):
        capfd.readouterr()
        try:
            status = main([*line.split(), *more])
        except SystemExit as exit:
            status = exit.code
        return Outcome(status, *capfd.readouterr())

    return run
