import base64
import io
import json
import re
from html.parser import HTMLParser

import numpy as np
import pytest
from PIL import Image

from app.audit.plugins import PLUGINS
from app.cli import main
from renderer import OpenGLUnavailableError, Renderer
from tests.app.audit.test_audit_command import dashing
from tests.support.audit import HOSTILE
from tests.support.characters import character, clip_file
from tests.support.devtools import open_page
from tests.support.requirements import unavailable

# Answers once the button has changed its label, which it keeps only for a moment.
CLICK = """new Promise((resolve) => {
    const button = %s;
    new MutationObserver(() => resolve(button.textContent)).observe(button, { childList: true });
    button.click();
})"""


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
    for name, distance in (("near", 2), ("far", 20), ("calm", 0.001)):
        dashing(tmp_path / f"{name}.glb", distance)
    (tmp_path / "junk.glb").write_bytes(b"junk")
    page = audit_page(tmp_path, tmp_path)
    assert "2 of 3 models can vanish on screen; 1 file unreadable" in page.text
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


def test_the_plugin_comes_first_and_a_fix_for_the_whole_asset_comes_once(tmp_path, no_opengl):
    text = audit_page(tmp_path, "--engine", "threejs,unreal").text
    assert text.index("cullproof plugin web") < text.index("boundingSphere")
    assert text.count("Positive Bounds Extension:") == 1


def test_accepted_and_outgrown_meshes_are_told_apart(audit, tmp_path, no_opengl):
    audit(character("held.glb", run=5), character("grown.glb", run=5), "--accept")
    character("grown.glb", run=9)
    text = audit_page(tmp_path, ".").text
    assert re.findall(r"(\w+)\.glb(outgrown by|fix accepted)", text) == [
        ("grown", "outgrown by"),
        ("held", "fix accepted"),
    ]
    assert text.count("boundingSphere") == 1


@pytest.mark.usefixtures("gl")
def test_a_clip_from_another_file_is_pictured(audit, tmp_path):
    words = character("hero.glb"), "--clips", clip_file("run.glb", run=3)
    pictures = [audit_page(tmp_path, *words).all("img")]
    pictures.append(audit_page(tmp_path, character("whole.glb", run=3)).all("img"))
    assert len(pictures[0]) == 1
    assert pictures[0] == pictures[1]


@pytest.mark.slow
def test_copy_buttons_fill_the_clipboard_in_chromium(tmp_path, capsys, no_opengl):
    audit_page(tmp_path, "--json")
    findings = json.loads(capsys.readouterr().out)["files"][0]["findings"]
    codes = [finding["fix"]["code"] for finding in findings]
    expected = {
        "[data-copy=all]": "\n".join(codes),
        "pre.fix + button": codes[0],
        "pre.command + button": "cullproof view --engine"
        + findings[0]["view"].split("--engine")[1],
        "pre.setup + button": "\n".join(PLUGINS["threejs"].commands),
    }
    with open_page(tmp_path / "page.html") as tab:
        for selector, text in expected.items():
            assert tab.evaluate(CLICK % f"document.querySelector({selector!r})") == "Copied"
            assert tab.evaluate("navigator.clipboard.readText()") == text
        assert tab.complaints == []
