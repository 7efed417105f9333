import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def test_every_package_is_listed_for_the_wheel():
    setup = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
    found = {
        ".".join((name, *marker.parent.relative_to(ROOT / folder).parts))
        for name, folder in setup["package-dir"].items()
        for marker in (ROOT / folder).rglob("__init__.py")
    }
    assert sorted(setup["packages"]) == sorted(found)


@pytest.mark.parametrize(
    ("module", "heavy"),
    [
        ("meshcore", {"moderngl", "pyrr", "msgspec", "trimesh", "PIL"}),
        ("meshcore.audit", {"moderngl", "rich", "distributed"}),
        ("renderer", {"glfw", "slimgui", "rich", "trimesh", "PIL"}),
        ("app.cli", {"numpy", "glfw", "moderngl"}),
    ],
)
def test_importing_a_package_leaves_heavy_libraries_alone(module, heavy):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert module in loaded
    assert heavy.isdisjoint(loaded)
