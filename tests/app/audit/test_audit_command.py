import json
import signal
import socket
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest

from app.audit.flags import ENGINE_NAMES
from app.cli import main
from app.sample import sample_model_path
from meshcore.audit.engines import ENGINES
from meshcore.audit.jobs import batch
from meshcore.audit.jobs.workers import Workers
from tests.support.cluster import local_cluster
from tests.support.gltf import Gltf
from tests.support.rigs import CUBE, CUBE_INDICES

COMMAND = [sys.executable, "-m", "app", "audit"]


def dashing(path, distance=10, name="cube", clips=("dash",)):
    """A skinned cube on node 1, whose joint moves along x, furthest in the last clip."""
    gltf = Gltf()
    joint = gltf.node()
    cube = gltf.primitive(JOINTS_0=[0, 0, 0, 0], WEIGHTS_0=[1, 0, 0, 0])
    gltf.show(cube, skin=gltf.skin([joint]), name=name)
    for count, clip in enumerate(clips, 1):
        end = [distance * count / len(clips), 0, 0]
        gltf.animation(clip, (joint, "translation", [0, 1], [[0, 0, 0], end]))
    return str(gltf.save(path))


def audit_json(capsys, *words):
    status = main(["audit", "--json", *map(str, words)])
    return status, json.loads(capsys.readouterr().out)


def test_the_command_knows_every_engine():
    assert tuple(ENGINES) == ENGINE_NAMES


def test_json_has_the_promised_fields(tmp_path, capsys):
    path = dashing(tmp_path / "cube.glb")
    status, document = audit_json(capsys, path)
    (file,) = document["files"]
    (finding,) = file["findings"]
    assert (status, document["schema"], file["file"], file["error"]) == (1, 1, path, None)
    place = {key: finding[key] for key in ("engine", "node", "primitive", "clip", "time")}
    assert place == {"engine": "threejs", "node": 1, "primitive": 0, "clip": 0, "time": 1}
    assert finding["overshoot"] == pytest.approx(9.6, abs=0.3)
    assert finding["overshoot_share"] == pytest.approx(finding["overshoot"] / np.sqrt(3))
    assert finding["fix"]["center"] == pytest.approx([5, 0, 0], abs=0.05)
    assert 1 < finding["fix"]["radius"] / np.linalg.norm([5.5, 0.5, 0.5]) < 1.01
    assert document["engines"]["threejs"]["checked_in_running_engine"]


def test_json_says_where_a_file_is_safe(tmp_path, capsys):
    _, document = audit_json(capsys, dashing(tmp_path / "cube.glb"), "--engine", "all")
    assert document["files"][0]["safe_in"] == ["unreal", "unity", "godot", "bevy"]


def test_faults_have_their_own_list_and_do_not_fail_the_audit(tmp_path, capsys):
    gltf = Gltf()
    gltf.show(gltf.primitive(np.vstack((CUBE, [50, 0, 0])), CUBE_INDICES))
    path = gltf.save(tmp_path / "stray.glb")
    status, document = audit_json(capsys, path)
    assert (status, document["files"][0]["findings"]) == (0, [])
    assert [fault["kind"] for fault in document["files"][0]["faults"]] == ["stray-vertices"]
    assert main(["audit", str(path)]) == 0
    assert " ".join(capsys.readouterr().out.split()).count("loose vertices") == 1


def test_an_unreadable_file_is_one_row_and_outranks_findings(tmp_path, capsys):
    (tmp_path / "a.glb").write_bytes(b"glTF junk")
    dashing(tmp_path / "b.glb")
    status, document = audit_json(capsys, tmp_path)
    rows = [(bool(file["error"]), len(file["findings"])) for file in document["files"]]
    assert (status, rows) == (2, [(True, 0), (False, 1)])


def test_one_unreadable_file_is_one_message(tmp_path, capsys):
    assert main(["audit", str(tmp_path / "gone.glb")]) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n"), err.count("gone.glb")) == ("", 1, 1)


def test_root_reaches_the_loader(tmp_path, capsys):
    gltf = Gltf()
    gltf.show()
    (path := tmp_path / "a" / "b" / "cube.gltf").parent.mkdir(parents=True)
    path.write_bytes(gltf.to_gltf("../../cube.bin"))
    (tmp_path / "cube.bin").write_bytes(gltf.binary)
    assert audit_json(capsys, path)[0] == 2
    assert audit_json(capsys, path, "--root", tmp_path)[0] == 0


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--threshold", "nan"], "--threshold must be a number from 0 up"),
        (["--engine", "cryengine"], "invalid choice"),
        (["--engine", "godot,"], "invalid choice: ''"),
        (["--jobs", "0"], "--jobs must be 1 or more"),
        (["--html", "no/such/page.html"], "there is no folder"),
        (["--scheduler", "nonsense://x"], "cannot reach a Dask scheduler"),
    ],
)
def test_bad_usage_is_named(words, message, capsys):
    assert main(["audit", *words]) == 2
    assert message in capsys.readouterr().err


def test_any_number_of_jobs_gives_the_same_document(tmp_path, capsys, monkeypatch):
    for index in range(3):
        dashing(tmp_path / f"{index}.glb", index)
    counts = []
    monkeypatch.setattr(batch, "Workers", lambda count: counts.append(count) or Workers(count))
    assert audit_json(capsys, tmp_path, "--jobs", 1) == audit_json(capsys, tmp_path, "--jobs", 3)
    assert counts == [1, 3]


@pytest.mark.slow
def test_a_dask_cluster_gives_the_same_document(tmp_path, capsys, monkeypatch):
    dashing(tmp_path / "a.glb")
    (tmp_path / "b.glb").write_bytes(b"junk")
    with local_cluster() as cluster:
        # The workers stay in the folder they started in.
        monkeypatch.chdir(tmp_path)
        local = audit_json(capsys, ".")
        monkeypatch.delattr("meshcore.audit.jobs.workers.Workers.submit")
        assert audit_json(capsys, ".", "--scheduler", cluster.scheduler_address) == local


def test_a_scheduler_that_does_not_answer_is_named(capsys, monkeypatch):
    monkeypatch.setattr("app.audit.cluster._CONNECT_SECONDS", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        assert main(["audit", "--scheduler", address]) == 2
    assert f"cannot reach a Dask scheduler at {address}" in capsys.readouterr().err


def test_ctrl_c_leaves_no_workers_and_no_page(tmp_path):
    words = [*COMMAND, *[sample_model_path()] * 500, "--json", "--html", tmp_path / "page.html"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        workers = []
        while not workers and process.poll() is None:
            time.sleep(0.05)
            children = psutil.Process(process.pid).children()
            workers = [child for child in children if "serve()" in " ".join(child.cmdline())]
        process.send_signal(signal.SIGINT)
        assert process.communicate() == (b"", b"")
    assert process.returncode == 130
    assert not any(worker.is_running() for worker in workers)
    assert list(tmp_path.iterdir()) == []


def test_a_closed_pipe_is_quiet():
    with subprocess.Popen(COMMAND, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 141


def test_the_audit_imports_no_opengl():
    script = "import sys, app.cli; app.cli.main(['audit']); sys.exit('moderngl' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0


def test_the_page_cannot_overwrite_a_model(tmp_path, capsys):
    model = dashing(tmp_path / "first.glb")
    assert main(["audit", "--html", model, dashing(tmp_path / "second.glb")]) == 2
    assert "must end in .html" in capsys.readouterr().err
    assert (tmp_path / "first.glb").read_bytes().startswith(b"glTF")
