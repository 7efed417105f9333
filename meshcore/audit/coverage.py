"""Which clips move which meshes, and so which meshes an audit does not test."""

from collections.abc import Iterator
from dataclasses import replace

from meshcore.animation.clip import Track
from meshcore.audit.results import UntestedMesh
from meshcore.model.model import Model
from meshcore.parts.part import Part
from meshcore.proof.timeline import changes

_REST_TOLERANCE = 1e-5


def untested_meshes(model: Model) -> Iterator[UntestedMesh]:
    """Skinned or morphed parts that every clip leaves at rest, and parts posed only roughly."""
    tracks = [t for clip in model.clips for t in clip.tracks if _leaves_rest(model, t)]
    morphed = {track.node for track in tracks if track.channel == "weights"}
    moved = {track.node for track in tracks if track.channel != "weights"}
    for node in model.rig.depths.argsort().tolist():
        if model.nodes[node].parent in moved:
            moved.add(node)

    for part in model.parts:
        has_targets = part.primitive.morph_positions is not None
        if part.mesh_index in model.origin.approximated_meshes:
            yield untested_mesh(part, "has a deformer that cullproof only approximates")
        elif has_targets and part.node in morphed:
            continue
        elif part.skin and moved.isdisjoint(part.binding_nodes.tolist()):
            yield _unmoved(model, part, "is skinned", "moves its joints")
        elif has_targets and not part.skin:
            yield _unmoved(model, part, "has morph targets", "drives them")


def untested_mesh(part: Part, reason: str, engine: str | None = None) -> UntestedMesh:
    return UntestedMesh(part.node, part.mesh_index, part.primitive_index, part.name, reason, engine)


def _unmoved(model: Model, part: Part, kind: str, missing: str) -> UntestedMesh:
    cause = f"no clip {missing}" if model.clips else "the file has no clips"
    return replace(untested_mesh(part, f"{kind}, but {cause}"), needs_clips=True)


def _leaves_rest(model: Model, track: Track) -> bool:
    """Exporters often write a clip that only holds the rest pose, which tests nothing."""
    if changes(track):
        return True
    held = track.values[0, 1] if track.interpolation == "CUBICSPLINE" else track.values[0]
    rows = model.rig.rows(track.node, track.channel)[track.first_target :][: len(held)]
    rest = model.rig.rest[rows, 0]
    if track.channel == "rotation" and held @ rest < 0:
        held = -held
    return bool((abs(held - rest) > _REST_TOLERANCE * max(abs(rest).max(initial=0.0), 1)).any())
