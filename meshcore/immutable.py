"""What keeps models immutable, also once they have been pickled or copied."""

from dataclasses import fields
from typing import Any, NoReturn, TypeVar

import numpy as np
from numpy.typing import NDArray

from meshcore.arrays import frozen

_Scalar = TypeVar("_Scalar", bound=np.generic)


def kept(array: NDArray[_Scalar]) -> NDArray[_Scalar]:
    """Someone else's array, to keep: itself if it is frozen already, or else a frozen copy."""
    base = array.base
    is_frozen = isinstance(base, np.ndarray) and base.flags.owndata and not base.flags.writeable
    return array if is_frozen and not array.flags.writeable else frozen(array.copy())


class Record:
    """The base of frozen dataclasses whose arrays and lists must not change either."""

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if isinstance(value, np.ndarray):
                object.__setattr__(self, name, kept(value))
            elif isinstance(value, list):
                object.__setattr__(self, name, tuple(value))

    def __getstate__(self) -> dict[str, Any]:
        """The fields alone, without anything cached."""
        return {each.name: getattr(self, each.name) for each in fields(self)}  # type: ignore[arg-type]

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        Record.__post_init__(self)


class Sealed:
    """The base of classes whose attributes cannot be set or deleted after a call to `_seal`."""

    _is_sealed = False

    def _seal(self) -> None:
        self._is_sealed = True

    def __setattr__(self, name: str, value: object) -> None:
        if self._is_sealed:
            self.__delattr__(name)
        super().__setattr__(name, value)

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"a {type(self).__name__} is immutable, so {name!r} cannot be changed")
