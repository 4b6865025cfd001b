import os
import signal
import subprocess
import sys
from pathlib import Path

import malcast
import pytest


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The demo's inputs, which no test changes."""
    folder = tmp_path_factory.mktemp("demo")
    malcast.demo(folder)
    return folder


@pytest.fixture(scope="session")
def model(demo):
    return malcast.train(demo / "samples", benign=demo / "benign")


@pytest.fixture(scope="session")
def labelled(demo):
    """The demo's labelled files, and their families."""
    paths = sorted(path for path in (demo / "samples").rglob("*") if path.is_file())
    return paths, [path.parent.name for path in paths]


@pytest.fixture(autouse=True)
def own_store(tmp_path, monkeypatch):
    monkeypatch.setenv("MALCAST_DB", str(tmp_path / "store.db"))


@pytest.fixture(scope="session", autouse=True)
def same_package_in_subprocesses():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(Path(malcast.__file__).parents[1]), prepend=os.pathsep)
        yield


@pytest.fixture(scope="session", autouse=True)
def ctrl_c_interrupts():
    """A job that a shell started in the background ignores SIGINT, and so would its children."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def program():
    """Runs the program, which has to end with the given status, and gives what it printed."""

    def run(*words, status=0, module="malcast"):
        command = [sys.executable, "-m", module, *map(str, words)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=100)
        assert done.returncode == status, done.stderr
        return done.stdout

    return run
