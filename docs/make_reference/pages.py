"""Lays the API out as Markdown."""

import re
import textwrap
from collections.abc import Iterator

from docs.make_reference.api import OPERATORS, Api, Entry
from docs.make_reference.contents import PAGES, Page

WIDTH = 100
NOTICE = "<!-- Generated from the docstrings by `python -m docs.make_reference`. Edit those. -->"
INTRODUCTION = """\
Every name and member that cullproof promises to keep. Import each from the package that it is
listed under. Whatever is not on these pages is internal, and may change.

- Lengths are in metres and times in seconds. Space is right-handed, with +Y up.
- Matrices are for row vectors: `point @ matrix`, with the translation in the last row.
- *Object space*, or *model space*, is that of a mesh or a model before its `Thing.transform`.
  *World space* is the scene's.
- Shapes are in brackets, such as (N, 3)."""


def pages(api: Api) -> dict[str, str]:
    """The text of each page, by its file name."""
    blocks = {"reference.md": _index(api)} | {page.file: _page(api, page) for page in PAGES}
    return {name: "\n\n".join([NOTICE, *page]) + "\n" for name, page in blocks.items()}


def _index(api: Api) -> Iterator[str]:
    yield "# Reference"
    yield INTRODUCTION
    for page in PAGES:
        yield f"## [`{page.package}`]({page.file})"
        yield _summary(api, page)
        yield _contents(api, page, page.file)


def _page(api: Api, page: Page) -> Iterator[str]:
    yield f"# `{page.package}`"
    yield _summary(api, page) + "\nThe [reference's index](reference.md) gives the conventions."
    yield _contents(api, page, "")
    for topic, entries in _topics(api, page).items():
        yield f"## {topic}"
        for entry in entries:
            yield from _entry(entry)


def _summary(api: Api, page: Page) -> str:
    return api.docs[page.package].partition("\n\n")[0]


def _topics(api: Api, page: Page) -> dict[str, list[Entry]]:
    entries = api.entries[page.package]
    topics = {topic: names.split() for topic, names in page.topics.items()}
    if odd := sorted({name for names in topics.values() for name in names} ^ set(entries)):
        raise ValueError(f"contents.py and {page.package}.__all__ differ in {odd}")
    return {topic: [entries[name] for name in names] for topic, names in topics.items()}


def _contents(api: Api, page: Page, file: str) -> str:
    rows = ["| Topic | Names |", "| --- | --- |"]
    for topic, entries in _topics(api, page).items():
        links = ", ".join(f"[`{entry.name}`]({file}#{entry.name.lower()})" for entry in entries)
        rows.append(f"| {topic} | {links} |")
    return "\n".join(rows)


def _entry(entry: Entry) -> Iterator[str]:
    yield f"### `{entry.name}`"
    if entry.parameters is not None:
        yield _signature(entry.name, entry)
    yield entry.doc
    if entry.base:
        inherited = ", ".join(f"`{name}`" for name in entry.inherited)
        link = f"[`{entry.base}`](#{entry.base.lower()}), which gives it {inherited}"
        yield f"A subclass of {link if inherited else f'`{entry.base}`'}."
    # An instance is written as its class in snake case: `dynamic_mesh.update(...)`.
    instance = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", entry.name).lower()
    methods = [m for m in entry.members if m.parameters is not None and m.name not in OPERATORS]
    if listed := [member for member in entry.members if member not in methods]:
        yield "\n".join(_list_item(member, instance) for member in listed)
    for method in methods:
        yield f"#### `{entry.name}.{method.name}`"
        owner = entry.name if method.is_called_on_class else instance
        yield _signature(f"{owner}.{method.name}", method)
        yield method.doc


def _signature(name: str, entry: Entry) -> str:
    """Fenced as `py`, because the tests run every block that is fenced as `python`."""
    parameters = entry.parameters or ()
    returns = f" -> {entry.type}" if entry.type not in ("", "None") else ""
    text = f"{name}({', '.join(parameters)}){returns}"
    if len(text) > WIDTH:
        text = f"{name}(\n" + "".join(f"    {word},\n" for word in parameters) + f"){returns}"
    return f"```py\n{text}\n```"


def _list_item(member: Entry, instance: str) -> str:
    name = OPERATORS[member.name].format(instance) if member.name in OPERATORS else member.name
    notes = [f"`{text}`" for text in (member.type, member.value) if text]
    notes += ["settable"] if member.is_settable else []
    head = f"- **`{name}`**" + (f" ({', '.join(notes)})" if notes else "")
    return f"{head}:\n{textwrap.indent(member.doc, '  ')}"
