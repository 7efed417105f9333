import base64
import io
import json
import re
import shutil
import subprocess
from html.parser import HTMLParser
from urllib.parse import unquote

import numpy as np
import pytest
from PIL import Image

from app.cli import main
from renderer import OpenGLUnavailableError, Renderer
from tests.app.test_audit_command import HOSTILE, dashing
from tests.support.requirements import unavailable

CHROMIUM_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --no-sandbox --enable-logging=stderr "
    "--virtual-time-budget=1000 --dump-dom"
)


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.source, self.elements, self.text = source, [], ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def all(self, tag):
        return [attributes for name, attributes in self.elements if name == tag]


def audit_page(folder, *words):
    main(["audit", *map(str, words), "--html", str(folder / "page.html")])
    return Page((folder / "page.html").read_text(encoding="utf-8"))


@pytest.fixture
def no_opengl(monkeypatch):
    def refuse(*_):
        raise OpenGLUnavailableError("none here")

    monkeypatch.setattr(Renderer, "headless", refuse)


def test_the_picture_shows_the_escaped_mesh_beside_its_bounds(tmp_path):
    try:
        Renderer.headless().close()
    except OpenGLUnavailableError as error:
        unavailable(str(error))
    (image,) = audit_page(tmp_path, dashing(tmp_path / "cube.glb", 3)).all("img")
    pixels = np.array(Image.open(io.BytesIO(base64.b64decode(image["src"].split(",")[1]))), int)
    redness = pixels[..., 0] - pixels[..., 2]
    mesh_columns, bounds_columns = np.nonzero(redness > 80)[1], np.nonzero(redness < -80)[1]
    assert min(len(mesh_columns), len(bounds_columns)) > 500
    assert bounds_columns.max() < mesh_columns.min()


def test_without_opengl_the_page_has_a_note_and_all_else(tmp_path, no_opengl):
    page = audit_page(tmp_path, dashing(tmp_path / "cube.glb", clips=list("abcdefgh")))
    assert page.all("img") == []
    assert len(page.all("polygon")) == 8
    for words in ("without OpenGL", "in 8 of 8 clips", "2 more clips", "Blends of clips are not"):
        assert words in page.text


def test_a_library_is_listed_worst_first_with_its_errors(tmp_path, no_opengl):
    for name, distance in (("near", 2), ("far", 20), ("calm", 0)):
        dashing(tmp_path / f"{name}.glb", distance)
    (tmp_path / "junk.glb").write_bytes(b"junk")
    page = audit_page(tmp_path, tmp_path)
    assert "2 of 3 models can vanish on screen, and 1 file could not be read" in page.text
    assert re.findall(r"(\w+)\.glb", page.text)[:4] == ["junk", "far", "near", "calm"]
    anchors = [f"#{section['id']}" for section in page.all("section")]
    assert [link["href"] for link in page.all("a")] == anchors


def test_names_stay_text_and_nothing_is_fetched(tmp_path, no_opengl):
    path = dashing(tmp_path / "<b>$style<!-- each file -->.glb", name=HOSTILE, clips=[HOSTILE])
    page = audit_page(tmp_path, path, "--engine", "all")
    assert "</script><img src=x onerror=alert(1)>" in page.text
    assert "<b>$style<!-- each file -->.glb" in page.text
    assert len(page.all("script")) == 1
    used = {name for _, attributes in page.elements for name in attributes}
    assert used.isdisjoint({"src", "onerror"})
    assert not re.search(r"https?:|url\(|@import", page.source)


def test_copy_buttons_work_in_chromium(tmp_path, capsys, no_opengl):
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        unavailable("Chromium is not installed")

    def show(source):
        (tmp_path / "shown.html").write_text(source, encoding="utf-8")
        words = [*CHROMIUM_FLAGS.split(), f"--user-data-dir={tmp_path / 'profile'}"]
        url = (tmp_path / "shown.html").as_uri()
        return subprocess.run([chromium, *words, url], capture_output=True, encoding="utf-8")

    source = audit_page(tmp_path, "--json").source
    findings = json.loads(capsys.readouterr().out)["files"][0]["findings"]
    assert "CONSOLE" not in show(source).stderr, "the page's own policy refuses part of it"

    # The policy has to go, to let in a script that clicks and stands in for the clipboard.
    clicks = """<script>const copied = [];
        navigator.clipboard.writeText = async (text) => copied.push(text);
        [...document.querySelectorAll("button")].slice(0, 3).forEach((button) => button.click());
        document.title = encodeURIComponent(JSON.stringify(copied));</script>"""
    shown = show(re.sub("<meta http-equiv.*?>", "", source) + clicks).stdout
    copied = json.loads(unquote(re.search("<title>(.*)</title>", shown)[1]))
    codes = [finding["fix"]["code"] for finding in findings]
    assert copied == ["\n".join(codes), codes[0], findings[0]["view"]]
    assert shown.count(">Copied</button>") == 3
