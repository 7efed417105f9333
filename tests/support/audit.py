"""Running `cullproof audit` in the test's own process."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from app.cli import main

HOSTILE = "[/b]\x1b[2J</script><img src=x onerror=alert(1)>$(x)'\"\n"


class Audit:
    def __init__(self, capsys):
        self._capsys = capsys

    def __call__(self, *words):
        """Returns the exit status. `out` is what was printed, and `prose` that on one line."""
        status = main(["audit", *map(str, words)])
        self.out, self.err = self._capsys.readouterr()
        self.prose = " ".join(self.out.split())
        return status

    def json(self, *words):
        status = self("--json", *words)
        document = json.loads(self.out)
        assert document["exit_status"] == status
        return document

    def statuses(self, *words):
        """The exit status, and the status of each finding."""
        document = self.json(*words)
        findings = [finding for file in document["files"] for finding in file["findings"]]
        return document["exit_status"], [finding["status"] for finding in findings]


class _Threads(ThreadPoolExecutor):
    """Stands in for the worker processes, each of which takes a good part of a second to start."""

    def close(self):
        self.shutdown()


@pytest.fixture
def audit(tmp_path, monkeypatch, capsys):
    """An `Audit`, in an empty repository that is the current folder."""
    (tmp_path / ".git").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("meshcore.audit.jobs.batch.Workers", _Threads)
    return Audit(capsys)
