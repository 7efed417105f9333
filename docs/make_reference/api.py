"""Reads the promised API from the source. Nothing is imported, so all Pythons agree."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import griffe

from docs.make_reference.contents import INTERNAL, PAGES, RECEIVED

ROOT = Path(__file__).parents[2]
OWN_PACKAGES = ("meshcore", "renderer")
#: The special methods that users call, each as it is written in a program.
OPERATORS = {
    "__len__": "len({})",
    "__iter__": "iter({})",
    "__getitem__": "{}[index]",
    "__contains__": "item in {}",
    "__enter__": "with {}",
    "__str__": "str({})",
}
_CALL = re.compile(r"\w\(")
_PLAIN_TYPES = {"NDArray[np.integer[Any]]": "NDArray[integer]", "np.bool_": "bool", "np.": ""}


@dataclass(frozen=True)
class Entry:
    """An exported name, or a member of one."""

    name: str
    doc: str
    #: As they are written in a signature. None for whatever users do not call.
    parameters: tuple[str, ...] | None = None
    #: An attribute's type, or what a call returns.
    type: str = ""
    #: An enum member's value.
    value: str = ""
    is_settable: bool = False
    is_called_on_class: bool = False
    #: A class's exported or built-in base, and the members that it has unchanged from there.
    base: str = ""
    inherited: tuple[str, ...] = ()
    #: Its other members, with those of bases that are not exported.
    members: tuple[Entry, ...] = ()


class Api:
    def __init__(self, root: Path = ROOT) -> None:
        loader = griffe.GriffeLoader(search_paths=[root], allow_inspection=False)
        for package in OWN_PACKAGES:
            loader.load(package, try_relative_path=False)
        self._modules: Any = loader.modules_collection
        exports = {page.package: self._exports(page.package) for page in PAGES}
        self._exported = {item.path for items in exports.values() for item in items}
        #: Each class of ours that a signature names but no package exports, and where it does.
        self.unexported: dict[str, str] = {}
        self.docs = {package: _doc(self._modules[package]) for package in exports}
        self.entries = {
            package: {item.name: self._entry(item) for item in items}
            for package, items in exports.items()
        }

    def undocumented(self) -> Iterator[str]:
        for entries in self.entries.values():
            for entry in entries.values():
                if not entry.doc:
                    yield entry.name
                yield from (f"{entry.name}.{m.name}" for m in entry.members if not m.doc)

    def _exports(self, package: str) -> list[Any]:
        return [self._find(f"{package}.{name}") for name in self._modules[package].exports]

    def _find(self, path: str) -> Any:
        """The definition at `path`, or None if it is not ours."""
        if path.partition(".")[0] not in OWN_PACKAGES:
            return None
        found = self._modules[path]
        return self._find(found.target_path) if found.is_alias else found

    def _entry(self, item: Any) -> Entry:
        if item.is_function:
            return self._function(item)
        lineage = [item, *item.mro()]
        parameters = None
        if item.name not in RECEIVED.split():
            init = next((c.members["__init__"] for c in lineage if "__init__" in c.members), None)
            parameters = self._parameters(init) if init else ()
        members = tuple(self._members(item, lineage))
        entry = Entry(item.name, _doc(item), parameters, members=members)
        if base := next((base for base in lineage[1:] if base.path in self._exported), None):
            own = {member.name for member in members}
            inherited = tuple(m.name for m in self._entry(base).members if m.name not in own)
            return replace(entry, base=base.name, inherited=inherited)
        built_in = (name for name in map(str, item.bases) if re.fullmatch(r"Enum|\w+Error", name))
        return replace(entry, base=next(built_in, ""))

    def _members(self, item: Any, lineage: list[Any]) -> Iterator[Entry]:
        internal = " ".join(INTERNAL.get(owner.name, "") for owner in lineage).split()
        owners = [item, *(base for base in lineage[1:] if base.path not in self._exported)]
        for name in dict.fromkeys(name for owner in owners for name in owner.members):
            versions = [owner.members[name] for owner in lineage if name in owner.members]
            doc = next(filter(None, map(_doc, versions)), "")
            is_operator = name in OPERATORS and (doc or name != "__str__")
            if name in internal or (name.startswith("_") and not is_operator):
                continue
            member = versions[0]
            if member.is_function:
                yield self._function(member, doc)
            elif "Enum" in map(str, item.bases):
                value = str(member.value)
                yield Entry(name, doc, value="" if _CALL.search(value) else value)
            else:
                kind = self._text(_annotation(member), member)
                yield Entry(name, doc, type=kind, is_settable="writable" in member.labels)

    def _function(self, item: Any, doc: str = "") -> Entry:
        returns = self._text(item.returns, item)
        if any(str(decorator.value) == "contextmanager" for decorator in item.decorators):
            returns = returns.replace("Iterator", "AbstractContextManager", 1)
        return Entry(
            item.name,
            doc or _doc(item),
            self._parameters(item),
            item.parent.name if returns == "Self" else returns,
            is_called_on_class=bool({"classmethod", "staticmethod"} & item.labels),
        )

    def _parameters(self, function: Any) -> tuple[str, ...]:
        kinds, words = griffe.ParameterKind, list[str]()
        stars = {kinds.var_positional: "*", kinds.var_keyword: "**"}
        for parameter in function.parameters:
            if parameter.name in ("self", "cls") or parameter.name.startswith("_"):
                continue
            if parameter.kind is kinds.keyword_only and not any(w[0] == "*" for w in words):
                words.append("*")
            word = f"{stars.get(parameter.kind, '')}{parameter.name}"
            word += f": {self._text(parameter.annotation, function)}"
            if parameter.default is not None and parameter.kind not in stars:
                default = self._text(parameter.default, function)
                word += f" = {'...' if _CALL.search(default) else default}"
            words.append(word)
        return tuple(words)

    def _text(self, expression: Any, user: Any) -> str:
        """An annotation or a default, with our type aliases and constants written out."""
        if expression is None:
            return ""
        parts = [expression] if isinstance(expression, str) else expression.iterate(flat=True)
        text = "".join(self._word(part, user) for part in parts)
        for long, short in _PLAIN_TYPES.items():
            text = text.replace(long, short)
        return text.replace("'", '"')

    def _word(self, part: Any, user: Any) -> str:
        if isinstance(part, str):
            return part
        target = self._find(part.canonical_path)
        if target and target.is_attribute and target.parent.is_module:
            return self._text(target.value, user)
        if target and target.is_class and target.path not in self._exported:
            self.unexported.setdefault(target.path, user.path)
        return str(part.name)


def _annotation(attribute: Any) -> Any:
    """`self.name = name` has the type of the parameter."""
    init = attribute.parent.members.get("__init__")
    if attribute.annotation is None and init and str(attribute.value) in init.parameters:
        return init.parameters[str(attribute.value)].annotation
    return attribute.annotation


def _doc(item: Any) -> str:
    """A docstring, or else the `#:` comment above an attribute."""
    if item.docstring:
        return str(item.docstring.value)
    if not item.is_attribute:
        return ""
    lines = item.module.lines[: item.lineno - 1]
    comment: list[str] = []
    while lines and lines[-1].lstrip().startswith("#:"):
        comment.insert(0, lines.pop().lstrip()[2:].strip())
    return "\n".join(comment)
