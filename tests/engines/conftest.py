import json
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.requirements import unavailable

HERE = Path(__file__).parent


class RunningEngine:
    """One Node process for all the tests, since importing an engine takes seconds."""

    def __init__(self, name, process):
        self.name, self._process = name, process

    def ask(self, **request):
        print(json.dumps(request), file=self._process.stdin, flush=True)
        line = self._process.stdout.readline()
        assert line, f"Node stopped with status {self._process.wait()}"
        answer = json.loads(line)
        assert "error" not in answer, answer["error"]
        return answer


@pytest.fixture(scope="session", params=["threejs", "babylon"])
def engine(request):
    if not (node := shutil.which("node")):
        unavailable("Node is not installed")
    packages = json.loads((HERE / "package.json").read_text())["dependencies"]
    if not all((HERE / "node_modules" / name).is_dir() for name in packages):
        unavailable("the engines are not installed: run `npm install --prefix tests/engines`")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([node, HERE / "serve.mjs", request.param], **pipes) as process:
        yield RunningEngine(request.param, process)
        process.kill()
