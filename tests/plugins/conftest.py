import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.requirements import unavailable

HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def node():
    if not (path := shutil.which("node")):
        unavailable("Node is not installed")
    packages = json.loads((HERE / "package.json").read_text())["dependencies"]
    if not all((HERE / "node_modules" / name).is_dir() for name in packages):
        unavailable("the engines are not installed: run `npm install --prefix tests/plugins`")
    return path


@pytest.fixture(scope="session")
def chromium():
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        unavailable("Chromium is not installed")
    return path


@pytest.fixture
def node_test(node):
    """Runs one of the `.test.js` files here, with some variables added to its environment."""

    def run(name, **variables):
        done = subprocess.run(
            [node, "--test", "--test-reporter=spec", HERE / f"{name}.test.js"],
            env=os.environ | variables,
            capture_output=True,
            encoding="utf-8",
            timeout=900,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        assert "✔" in done.stdout

    return run
