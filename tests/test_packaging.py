import subprocess
import sys

import pytest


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
