"""The one JSON document that `--json` prints."""

import json
import math
from collections.abc import Mapping
from pathlib import PurePath

import numpy as np

SCHEMA = 1


def print_json(fields: Mapping[str, object]) -> None:
    """Print `fields` after `"schema"`, in ASCII. NaN and infinity, which JSON lacks, become null.

    Values may include numpy arrays and scalars, and paths.
    """
    print(json.dumps(_plain({"schema": SCHEMA, **fields}), indent=2, allow_nan=False))


def _plain(value: object) -> object:
    match value:
        case np.ndarray() | np.generic():
            return _plain(value.tolist())
        case Mapping():
            return {key: _plain(item) for key, item in value.items()}
        case list() | tuple():
            return [_plain(item) for item in value]
        case PurePath():
            return str(value)
        case float() if not math.isfinite(value):
            return None
    return value
