"""The number types and base classes that every part of a glTF document is declared with."""

from typing import Annotated

import msgspec
from msgspec import Meta, field

from meshcore.formats.limits import LARGEST_VALUE

Size = Annotated[int, Meta(ge=0, le=2**53)]
Number = Annotated[float, Meta(ge=-LARGEST_VALUE, le=LARGEST_VALUE)]
Vector2 = tuple[Number, Number]
Vector3 = tuple[Number, Number, Number]
Color = Annotated[tuple[Number, ...], Meta(min_length=3, max_length=4)]


class Struct(msgspec.Struct, rename="camel", frozen=True):
    pass


class Named(Struct, frozen=True):
    given_name: str | int | float = field(default="", name="name")

    @property
    def name(self) -> str:
        return str(self.given_name)
