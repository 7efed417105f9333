"""What the audit needs to know about an engine."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from meshcore.arrays import Floats, finite_array
from meshcore.audit.asset import Asset
from meshcore.audit.first_frames import FirstFrames
from meshcore.audit.results import Fix, Point, UntestedMesh
from meshcore.audit.volumes import Placement
from meshcore.model.model import Model
from meshcore.parts.part import Influences, Part

#: The numbers of a fix, by name.
Values = Mapping[str, Point | float | None]

_LENGTHS = {"radius", "extent", "size", "positive_bounds_extension", "negative_bounds_extension"}

COLLAPSES = "No fixed bounds can hold this mesh, because the node they ride on is scaled to zero."


#: Compression, quantisation and instancing, none of which Godot and Bevy load.
OPTIMISER_EXTENSIONS = frozenset(
    {
        "EXT_mesh_gpu_instancing",
        "EXT_meshopt_compression",
        "KHR_draco_mesh_compression",
        "KHR_mesh_quantization",
        "KHR_meshopt_compression",
    }
)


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
    #: What a fix sets, and the names of its numbers. "radius" is one number, the others three.
    volume: Literal["sphere", "box", "box extension"]
    value_names: tuple[str, str]
    #: The glTF extensions that it does not support, so that it refuses a file that requires one.
    refused_extensions: frozenset[str] = frozenset()
    #: What differs if the file is an FBX, where the rule is that of the glTF importer alone.
    fbx_warning: str | None = None

    def refusal(self, model: Model) -> str | None:
        """Why the engine would not import the model's file, if it would not."""
        names = sorted(self.refused_extensions.intersection(model.origin.required_extensions))
        if not names:
            return None
        return (
            f"{self.title} would refuse this file, because it requires {' and '.join(names)}. "
            f"Export it without {'that extension' if len(names) == 1 else 'those extensions'}."
        )

    def warnings(self, model: Model) -> Iterator[str]:
        """Sentences on what the audit of this model leaves uncertain in this engine."""
        deforms = any(p.skin or p.primitive.morph_positions is not None for p in model.parts)
        if self.fbx_warning and model.origin.format == "fbx" and deforms:
            yield self.fbx_warning

    def untested(self, model: Model) -> Iterator[UntestedMesh]:
        """The meshes whose place in this engine no file can predict."""
        return iter(())

    def imported(self, model: Model) -> Model:
        """The model as the engine builds it. Most give each GPU instance bounds of its own."""
        parts = [
            part if part.copies is None else replace(part, copies=None) for part in model.parts
        ]
        return with_parts(model, parts)

    def readings(self, influences: Influences) -> list[Floats]:
        """(V, count) weights for each way in which the engine may read them, likeliest first."""
        stored = influences.stored_weights.astype(np.float64)
        return [self.normalized(stored[:, :count]) for count in self.influence_counts]

    def normalized(self, weights: Floats) -> Floats:
        return divided(np.maximum(weights, 0), np.maximum(weights, 0).sum(axis=1))

    @abstractmethod
    def placement(self, asset: Asset, part: Part) -> Placement | None:
        """The bounds that the engine gives a part, or None if they hold it in every pose."""

    def first_frames(
        self, asset: Asset, part: Part, clips: Sequence[int] | None = None
    ) -> FirstFrames | None:
        """The other bounds that a part gets if it is first drawn at the start of one of `clips`."""
        return None

    @abstractmethod
    def fix(self, asset: Asset, part: Part) -> Fix: ...

    def target(self, asset: Asset, part: Part) -> str:
        """The name of what a part's fix is set on. Parts with the same target share one fix."""
        return asset.labels.part(part)

    @abstractmethod
    def placement_with_fix(
        self, asset: Asset, part: Part, first: Floats, second: Floats
    ) -> Placement | None:
        """The part's bounds once a fix is applied, from its numbers in `value_names` order."""

    def placement_with_values(self, asset: Asset, part: Part, values: Values) -> Placement | None:
        """As `placement_with_fix`, from a fix's `values`. None if those turn culling off."""
        numbers = self.checked_values(values)
        return self.placement_with_fix(asset, part, *numbers) if numbers else None

    def checked_values(self, values: Values) -> list[Floats]:
        """A fix's numbers, none if it turns culling off, or a `ValueError` that names the fault."""
        if set(values) != set(self.value_names):
            wanted = " and ".join(self.value_names)
            raise ValueError(f"a fix for {self.title} has {wanted}, not {sorted(values)}")
        if all(value is None for value in values.values()):
            return []
        numbers = {
            name: finite_array(np.array(values[name]), name, () if name == "radius" else (3,))
            for name in self.value_names
        }
        for name in numbers.keys() & _LENGTHS:
            if (numbers[name] < 0).any():
                raise ValueError(f"{name} must not be negative, but is {values[name]}")
        if "min" in numbers and (numbers["min"] > numbers["max"]).any():
            raise ValueError(f"min {values['min']} is above max {values['max']}")
        return list(numbers.values())

    def never_cull(self, asset: Asset, part: Part) -> Fix:
        """The last resort, for when `fix` finds no finite bounds."""
        return Fix(COLLAPSES, "", dict.fromkeys(self.value_names))


def with_parts(model: Model, parts: list[Part]) -> Model:
    if tuple(parts) == model.parts:
        return model
    return Model(model.name, model.nodes, parts, model.clips, origin=model.origin)


def divided(weights: Floats, sums: Floats) -> Floats:
    """A vertex whose sum is zero follows its first joint."""
    result = weights / np.where(sums == 0, 1.0, sums)[:, None]
    result[sums == 0] = np.eye(weights.shape[1])[0]
    return result


def string_literal(text: str) -> str:
    """JavaScript, in ASCII and on one line, that cannot end a `<script>` it is pasted into."""
    return json.dumps(text).replace("<", "\\u003c").replace("\x7f", "\\u007f")


def audited_as_gltf(title: str) -> str:
    return (
        f"For {title}, this FBX is audited as if converted to glTF. A converter may change a "
        "mesh's space and units, so take the numbers for a fix from an audit of the converted file."
    )
