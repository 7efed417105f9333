import json
import os
import subprocess
import sys

import pytest

from app.cli import main

pytestmark = pytest.mark.usefixtures("gl")


def test_it_describes_the_machine_and_passes_every_check(capsys):
    assert main(["doctor", "--json"]) == 0
    document = json.loads(capsys.readouterr().out)
    assert (document["schema"], document["passed"], document["error"]) == (1, True, None)
    assert document["opengl"]["limits"]["texture_size"] >= 1024
    assert document["extras"]["formats"]["ufbx"]
    kinds = [check["kind"] for check in document["checks"] if check["control_pixels_changed"]]
    assert kinds == ["frustum", "shadows", "levels", "occlusion"]


def test_a_renderer_that_loses_pixels_fails(capsys, monkeypatch):
    monkeypatch.setattr("renderer.culling.occlusion.OCCLUSION_DEPTH_ROUNDING", -0.5)
    assert main(["doctor"]) == 1
    failed = [line for line in capsys.readouterr().out.splitlines() if "FAIL" in line]
    assert [line.split()[0] for line in failed] == ["Occlusion"]


@pytest.mark.skipif(sys.platform != "linux", reason="only there can OpenGL be taken away")
def test_without_opengl_it_still_reports_and_says_what_to_install():
    missing = dict.fromkeys(("GLCONTEXT_LINUX_LIBEGL", "GLCONTEXT_LINUX_LIBX11"), "no-library.so")
    command = [sys.executable, "-m", "app", "doctor", "--json"]
    result = subprocess.run(command, env=os.environ | missing, capture_output=True, text=True)
    document = json.loads(result.stdout)
    assert (result.returncode, document["passed"], document["opengl"]) == (2, False, None)
    assert "Install Mesa" in document["error"]
    assert document["packages"]["numpy"]
