"""The lines that the viewer draws over a model."""

import math
from dataclasses import dataclass

import numpy as np

from app.ui import culling, theme
from app.viewer.subject import Subject
from meshcore import Model, Pose
from meshcore.arrays import Floats
from renderer import Overlay

SELECTION = theme.ACCENT
JOINT_BOXES = (0.78, 0.6, 1.0, 1.0)
SKELETON = (1.0, 0.95, 0.7, 1.0)
OCCLUDED = (1.0, 0.5, 0.85, 1.0)


@dataclass
class Overlays:
    """Which are switched on."""

    bounds: bool = True
    joint_boxes: bool = False
    skeleton: bool = False
    level_colors: bool = False
    occluded: bool = True

    def build(self, subject: Subject) -> Overlay:
        overlay, thing = Overlay(), subject.thing
        add_ground(overlay, subject.pose, subject.size)
        if self.bounds and not (self.occluded and subject.occluded == [None]):
            color = culling.source_color(thing.bounds_source)
            overlay.add_box(thing.world_bounds(), theme.linear(color, 0.9))
        if self.occluded and subject.occluded:
            boxes = [
                thing.world_bounds() if part is None else subject.pose.bounds(part)
                for part in subject.occluded
            ]
            corners = np.array([box.corners() for box in boxes])
            overlay.add_box(corners, theme.linear(OCCLUDED, 0.9), 1.5, on_top=True)
        if subject.selected_part is not None:
            box = subject.part_box(subject.selected_part)
            overlay.add_box(box, theme.linear(SELECTION), on_top=True)
        if self.joint_boxes:
            overlay.add_box(subject.pose.joint_boxes(), theme.linear(JOINT_BOXES, 0.8), 1.25)
        if self.skeleton:
            overlay.add_lines(bones(subject.pose), theme.linear(SKELETON), 2.5, on_top=True)
        return overlay


def bones(pose: Pose) -> Floats:
    """(N, 2, 3): from each joint to its parent joint. Without a skin, every node counts as one."""
    nodes = pose.model.nodes
    skins = {part.skin for part in pose.model.parts if part.skin}
    joints = {joint for skin in skins for joint in skin.joints.tolist()} or set(range(len(nodes)))
    ends = [(joint, nodes[joint].parent) for joint in joints if nodes[joint].parent in joints]
    matrices = pose.batch.node_matrices(np.array(ends, np.intp).ravel())
    return matrices[0, :, 3, :3].reshape(-1, 2, 3)


def add_ground(overlay: Overlay, pose: Pose, size: float) -> None:
    """At the rest pose's feet, with cells of a round size, around wherever the model now is."""
    x, _, z = pose.bounds().center
    spacing = 10.0 ** round(math.log10(size / 8))
    overlay.set_grid((x, floor_height(pose.model, size), z), spacing, 3 * size)


def floor_height(model: Model, size: float) -> float:
    """Just beneath the rest pose, clear of a flat base."""
    rest = model.rest_bounds
    return 0.0 if rest.is_empty else float(rest.min[1]) - size / 1000
