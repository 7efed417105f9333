"""Reading GLSL just far enough to know which names it declares, and how."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

_COMMENT = re.compile(r"//(?:\\\r?\n|[^\n])*|/\*.*?\*/", re.DOTALL)
_DIRECTIVE = re.compile(r"^[ \t]*#(?:\\\r?\n|[^\n])*", re.MULTILINE)
_TOKEN = re.compile(r"\w+|\S")


class Declaration(NamedTuple):
    """A variable, function, struct or block, outside any other."""

    name: str
    #: Its qualifiers, then its type.
    words: tuple[str, ...]
    is_function: bool
    is_array: bool
    #: Where its whole statement lies in the text.
    span: tuple[int, int]


class ShaderText:
    """Equal texts share one of these, and its compiled programs last for as long as it does."""

    def __init__(self, glsl: str) -> None:
        self.glsl = glsl
        #: Comments included.
        self.words = frozenset(re.findall(r"\w+", glsl))

    def __reduce__(self) -> tuple[Any, ...]:
        return shader_text, (self.glsl,)

    @cached_property
    def code(self) -> str:
        """With spaces in place of comments."""
        return _COMMENT.sub(lambda match: blanked(match[0]), self.glsl)

    @cached_property
    def code_words(self) -> frozenset[str]:
        return frozenset(re.findall(r"\w+", re.sub(r"\\\r?\n", "", self.code)))

    @cached_property
    def declarations(self) -> list[Declaration]:
        """In every branch of an `#if`. What a macro would declare is not seen."""
        return list(_declarations(_DIRECTIVE.sub(lambda match: blanked(match[0]), self.code)))

    @cached_property
    def global_names(self) -> frozenset[str]:
        """Macros included."""
        macros = re.findall(r"^[ \t]*#[ \t]*define[ \t]+(\w+)", self.code, re.MULTILINE)
        return frozenset((*macros, *(each.name for each in self.declarations)))

    def variables(self, qualifier: str) -> list[Declaration]:
        """Those declared `uniform`, `in` or `out`."""
        return [d for d in self.declarations if qualifier in d.words and not d.is_function]

    @cached_property
    def uniform_arrays(self) -> frozenset[str]:
        return frozenset(each.name for each in self.variables("uniform") if each.is_array)

    def line_of(self, declaration: Declaration) -> int:
        return self.glsl.count("\n", 0, declaration.span[0]) + 1


_TEXTS: WeakValueDictionary[str, ShaderText] = WeakValueDictionary()


def shader_text(glsl: str) -> ShaderText:
    return _TEXTS.get(glsl) or _TEXTS.setdefault(glsl, ShaderText(glsl))


def blanked(text: str) -> str:
    """Spaces, with the line breaks kept, so that what follows stays where it is."""
    return re.sub(r"[^\n]", " ", text)


def _declarations(code: str) -> Iterator[Declaration]:
    for tokens, span in _statements(code):
        words: tuple[str, ...] = ()
        has_array_type = False
        for at in range(1, len(tokens) - 1):
            before, name, after = tokens[at - 1 : at + 2]
            if after == "[]" and "".join(tokens[at + 2 : at + 3]).isidentifier():
                continue  # the type in `float[3] name`
            follows_type = before.isidentifier() or before in ("[]", "{}", ",")
            if name.isidentifier() and follows_type and after in ("()", "[]", "{}", ",", "=", ";"):
                if not words:
                    words = tuple(each for each in tokens[:at] if each.isidentifier())
                    has_array_type = before == "[]"
                yield Declaration(name, words, after == "()", has_array_type or after == "[]", span)


def _statements(code: str) -> Iterator[tuple[list[str], tuple[int, int]]]:
    """The outermost ones, as tokens. A pair of brackets and all within is one token, like "()"."""
    tokens: list[str] = []
    depth = start = 0
    for match in _TOKEN.finditer(code):
        token = match[0]
        if not tokens and not depth:
            start = match.start()
        if token in "([{":
            depth += 1
        elif token in ")]}" and depth:
            depth -= 1
            if not depth:
                tokens.append({")": "()", "]": "[]", "}": "{}"}[token])
        elif not depth:
            tokens.append(token)
        if not depth and (token == ";" or tokens[-2:] == ["()", "{}"]):
            yield tokens, (start, match.end())
            tokens = []
