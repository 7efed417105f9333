"""The web plug-ins in the real engines. The cases are in the `.test.js` files beside this one."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from app.cli import main

pytestmark = pytest.mark.slow

HERE = Path(__file__).parent
each_three_js = pytest.mark.parametrize("package", ["three", "three-oldest"])


@each_three_js
@pytest.mark.parametrize("name", ["three", "three-models"])
def test_three_js(node_test, name, package):
    node_test(name, THREE_PACKAGE=package)


@pytest.mark.parametrize("name", ["babylon", "babylon-models"])
def test_babylon_js(node_test, name):
    node_test(name)


def test_pixels(node_test, chromium):
    node_test("pixels", CHROMIUM=chromium)


def test_the_page_to_try_it(node_test, chromium, tmp_path):
    assert main(["plugin", "web", "--output", str(tmp_path)]) == 0
    node_test("demo", CHROMIUM=chromium, PACKAGE_FOLDER=str(tmp_path))


@pytest.mark.parametrize("source", ["written", "clone"])
@pytest.mark.parametrize("how", ["--install-links=false", "--install-links"], ids=["link", "pack"])
def test_npm_installs_it_with_nothing_else(node, tmp_path, source, how):
    folder = HERE.parent.parent / "plugins" / "web"
    if source == "written":
        folder = tmp_path / "vendor"
        assert main(["plugin", "web", "--output", str(folder)]) == 0
    game = tmp_path / "game"
    game.mkdir()
    (game / "package.json").write_text("{}")
    install = [shutil.which("npm"), "install", "--offline", "--no-audit", how, folder]
    subprocess.run(install, cwd=game, check=True, capture_output=True)

    assert [path.name for path in (game / "node_modules").glob("[!.]*")] == ["cullproof"]
    package = game / "node_modules" / "cullproof"
    for entry in ("./three", "./babylon"):
        exports = json.loads((package / "package.json").read_text())["exports"]
        assert (package / exports[entry]["types"]).is_file()
    script = """
        for (const entry of ['cullproof/three', 'cullproof/babylon']) {
            console.log(...Object.keys(await import(entry)));
        }"""
    printed = subprocess.check_output(
        [node, "--input-type=module", "-e", script], cwd=game, text=True
    )
    assert printed == "install liveBounds\ninstall\n"
