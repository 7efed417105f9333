"""The reference pages, against the source, the imported packages and release 0.1.0's promises."""

import importlib
import re
import textwrap
from pathlib import Path

import pytest

from docs.make_reference.api import Api
from docs.make_reference.contents import INTERNAL, PAGES, RECEIVED
from docs.make_reference.pages import pages

ROOT = Path(__file__).parent.parent
EXPORTS = [(page, name) for page in PAGES for name in importlib.import_module(page.package).__all__]
CLASSES = {name: getattr(importlib.import_module(page.package), name) for page, name in EXPORTS}


@pytest.fixture(scope="module")
def api():
    return Api()


def section(name):
    """What the committed pages say under one name."""
    page = next(page for page, export in EXPORTS if export == name)
    text = (ROOT / "docs" / page.file).read_text("utf-8")
    assert f"\n### `{name}`\n" in text, f"{name} is not in {page.file}"
    return re.split(r"\n###? ", text.partition(f"\n### `{name}`\n")[2])[0]


def is_described(name, member):
    """It has a list item or a heading, or is named as inherited."""
    forms = rf"^- \*\*`{member}`|^#### `{name}\.{member}`|^A subclass of .*`{member}`"
    return bool(re.search(forms, section(name), re.MULTILINE))


def members_when_imported(item):
    ours = [
        c for c in getattr(item, "__mro__", ()) if c.__module__.startswith(("meshcore", "renderer"))
    ]
    names = {*getattr(item, "__dataclass_fields__", ()), *getattr(item, "__members__", ())}
    names |= {name for owner in ours for name in vars(owner)}
    internal = " ".join(INTERNAL.get(owner.__name__, "") for owner in ours).split()
    return {name for name in names if not name.startswith("_") and name not in internal}


def test_the_committed_pages_are_up_to_date(api):
    committed = {path.name: path.read_text("utf-8") for path in ROOT.glob("docs/reference*.md")}
    assert committed == pages(api), "run `.venv/bin/python -m docs.make_reference`"


def test_every_name_and_member_has_a_docstring(api):
    assert list(api.undocumented()) == []


def test_types_that_public_calls_take_or_return_are_exported(api):
    assert api.unexported == {}


def test_every_member_that_python_finds_is_on_a_page():
    assert all(section(name).strip() for name in CLASSES)
    found = [(name, m) for name, item in CLASSES.items() for m in members_when_imported(item)]
    assert ("Thing", "hidden") in found
    assert [pair for pair in found if not is_described(*pair)] == []


def test_every_member_of_release_0_1_is_on_a_page():
    text = (ROOT / "tests/release_0_1/api.txt").read_text("utf-8")
    promised = re.findall(r"^([A-Z]\w*)\.([A-Za-z]\w*)", text, re.MULTILINE)
    assert ("Overlay", "add_box") in promised
    assert [pair for pair in promised if not is_described(*pair)] == []


def test_internal_members_are_left_out():
    for name, members in INTERNAL.items():
        assert not any(is_described(name, member) for member in members.split())
    assert set(RECEIVED.split()) <= set(CLASSES)


def test_a_missing_docstring_and_an_unexported_type_are_found(tmp_path):
    for page in PAGES:
        folder = tmp_path.joinpath(*page.package.split("."))
        folder.mkdir()
        (folder / "__init__.py").write_text("__all__ = []")
    source = '''
        __all__ = ["Lamp"]
        class Bulb: ...
        class Socket: ...
        Fitting = Socket | None
        class Base:
            def fit(self, fitting: Fitting) -> None: ...
        class Lamp(Base):
            """A light."""
            #: In watts.
            power: float
            bulbs: list[Bulb]
    '''
    (tmp_path / "renderer/__init__.py").write_text(textwrap.dedent(source))
    api = Api(tmp_path)
    assert list(api.undocumented()) == ["Lamp.bulbs", "Lamp.fit"]
    assert set(api.unexported) == {"renderer.Bulb", "renderer.Socket"}
