"""Pictures of a finding's worst pose against the engine's bounds."""

import io
from collections.abc import Iterator, Sequence

import numpy as np
from PIL import Image

from app.audit import outlines
from meshcore import Bounds, DynamicMesh, Material, Model
from meshcore.arrays import Floats
from meshcore.audit.engines import ENGINES
from meshcore.audit.results import Finding
from renderer import Camera, Overlay, Renderer, Scene

SIZE = (560, 420)

# Linear RGB.
_OTHER_PARTS, _INSIDE, _OUTSIDE = (0.5, 0.53, 0.6), (0.75, 0.77, 0.8), (1.0, 0.07, 0.05)
_BOUNDS = (0.1, 0.55, 1.0)
_OTHERS_OPACITY = 0.45
# The whole model is framed unless it would dwarf the mesh by more than this.
_MOST_CONTEXT = 2.5
_VERTEX_COLORS = Material(color=(1.0, 1.0, 1.0))


def draw_findings(gl: Renderer, model: Model, findings: Sequence[Finding]) -> Iterator[bytes]:
    """One WebP image for each finding."""
    imported = {name: ENGINES[name].imported(model) for name in {f.engine for f in findings}}
    for finding in findings:
        stream = io.BytesIO()
        _draw(gl, imported[finding.engine], finding).save(stream, "WEBP", quality=85)
        yield stream.getvalue()


def _draw(gl: Renderer, model: Model, finding: Finding) -> Image.Image:
    pose, outline = model.pose(finding.worst.clip, finding.worst.time), finding.outline
    shown = np.array(outline.points)
    origin, volume_size = shown.mean(axis=0), outlines.extent(outline).diagonal
    scene, escaped, others = Scene(), shown, []
    for index, part in enumerate(model.parts):
        mesh, points = part.primitive.mesh, pose.vertices(index)
        indices = (np.arange(part.copy_count)[:, None] * mesh.vertex_count + mesh.indices).ravel()
        colors = np.full(points.shape, _OTHER_PARTS)
        is_subject = (part.node, part.primitive_index) == (finding.node, finding.primitive)
        if is_subject:
            is_outside = outlines.distances_outside(outline, points) > 1e-6 * volume_size
            colors = np.where(is_outside[:, None], _OUTSIDE, _INSIDE)
            drawn = np.unique(indices)
            shown = np.concatenate((shown, points[drawn]))
            escaped = points[drawn[is_outside[drawn]]] if is_outside[drawn].any() else points
        posed = DynamicMesh(points - origin, indices, colors=colors, topology=mesh.topology)
        thing = scene.add(posed, material=_VERTEX_COLORS)
        others += [] if is_subject else [thing]

    with_model = np.concatenate((shown, pose.exact_bounds().corners()))
    size = max(Bounds.from_vertices(shown).diagonal, 2 * outline.radius)
    if Bounds.from_vertices(with_model).diagonal < _MOST_CONTEXT * size:
        shown = with_model
    camera = _side_view(shown - origin, escaped.mean(axis=0) - origin, outline.radius)
    overlay, wires = Overlay(), outlines.wires(outline) - origin
    if len(outline.points) == 1:
        rim = outlines.circle(np.zeros(3), camera.axes[:2], outline.radius)
        overlay.add_lines(rim, _BOUNDS, 3, on_top=True)
        overlay.add_lines(wires, (*_BOUNDS, 0.4), 1.5)
    else:
        overlay.add_lines(wires, (*_BOUNDS, 0.35), 1.5, on_top=True)
        overlay.add_lines(wires, _BOUNDS, 3)

    def picture() -> Image.Image:
        gl.draw(scene, camera, overlay=overlay)
        return Image.fromarray(gl.read_pixels()[..., :3])

    # Mixing two pictures lets a head show through its helmet.
    whole = picture()
    for thing in others:
        scene.remove(thing)
    return Image.blend(picture(), whole, _OTHERS_OPACITY)


def _side_view(points: Floats, escape: Floats, radius: float) -> Camera:
    """Frames `points` and a sphere at the origin, looking across the direction of `escape`."""
    heading = np.arctan2(escape[0], escape[2]) - np.radians(75)
    backward = np.array((np.sin(heading), 0.3, np.cos(heading)))
    axes = Camera.orthographic(backward, (0, 0, 0)).axes
    box = Bounds.from_vertices(points @ axes.T).union(Bounds([-radius] * 3, [radius] * 3))
    aspect, target = SIZE[0] / SIZE[1], box.center @ axes
    # The model's other parts may lie well before or behind what is framed.
    depth = 10 * box.diagonal
    height = 1.1 * max(box.size[1], box.size[0] / aspect)
    return Camera.orthographic(target + axes[2] * depth, target, height, aspect, 0, 2 * depth)
