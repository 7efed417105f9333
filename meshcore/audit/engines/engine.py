"""What the audit needs to know about an engine."""

import json
from abc import ABC, abstractmethod
from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from meshcore.arrays import Floats
from meshcore.audit.asset import Asset
from meshcore.audit.results import Fix
from meshcore.audit.volumes import Placement
from meshcore.model.model import Model
from meshcore.parts.part import Influences, Part

COLLAPSES = "No fixed bounds can hold this mesh, because the node they ride on is scaled to zero."


class Engine(ABC):
    #: As `--engine` takes it, and as people write it.
    name: str
    title: str
    #: How it bounds a mesh, and the import settings under which that is so.
    rule: str
    assumes: str
    #: Whether the tests check the rule and the fix in the running engine.
    was_run = False
    #: Whether a fix's code looks its mesh up, so that a file's fixes can be pasted together.
    fix_finds_mesh = False
    #: What a finding means here, where that is less than "vanishes".
    caveat: str | None = None
    #: How many influences per vertex it may read, the likeliest first. None is all of them.
    influence_counts: tuple[int | None, ...]

    def imported(self, model: Model) -> Model:
        """The model as the engine builds it. Most give each GPU instance bounds of its own."""
        parts = [
            part if part.copies is None else replace(part, copies=None) for part in model.parts
        ]
        return with_parts(model, parts)

    def readings(self, influences: Influences) -> list[Floats]:
        """The (V, count) weights that the engine may skin by."""
        stored = influences.stored_weights.astype(np.float64)
        return [self.normalized(stored[:, :count]) for count in self.influence_counts]

    def normalized(self, weights: Floats) -> Floats:
        return divided(np.maximum(weights, 0), np.maximum(weights, 0).sum(axis=1))

    @abstractmethod
    def placement(self, asset: Asset, part: Part) -> Placement | None:
        """The bounds that the engine gives a part, or None if they hold it in every pose."""

    @abstractmethod
    def fix(self, asset: Asset, part: Part) -> Fix: ...

    def fix_scope(self, asset: Asset, part: Part) -> Hashable:
        """Parts of equal scope have the same fix, which is then worked out once."""
        return part

    def never_cull(self, asset: Asset, part: Part) -> Fix:
        """The last resort, for when `fix` finds no finite bounds."""
        return Fix(COLLAPSES, "", {})


def with_parts(model: Model, parts: list[Part]) -> Model:
    if tuple(parts) == model.parts:
        return model
    return Model(model.name, model.nodes, parts, model.clips)


def divided(weights: Floats, sums: Floats) -> Floats:
    """A vertex whose sum is zero follows its first joint."""
    result = weights / np.where(sums == 0, 1.0, sums)[:, None]
    result[sums == 0] = np.eye(weights.shape[1])[0]
    return result


def string_literal(text: str) -> str:
    """JavaScript, in ASCII and on one line, that cannot end a `<script>` it is pasted into."""
    return json.dumps(text).replace("<", "\\u003c").replace("\x7f", "\\u007f")
