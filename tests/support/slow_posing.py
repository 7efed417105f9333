"""The slow, obvious twin of meshcore's posing: the glTF specification, one number at a time."""

import numpy as np


def slerp(start, end, u):
    start, end = start / np.linalg.norm(start), end / np.linalg.norm(end)
    if start @ end < 0:
        end = -end
    angle = np.arccos(min(start @ end, 1.0))
    if angle < 1e-7:
        return start + (end - start) * u
    return (np.sin((1 - u) * angle) * start + np.sin(u * angle) * end) / np.sin(angle)


def sample(track, time):
    times = track.times
    keys = track.values[:, 1] if track.interpolation == "CUBICSPLINE" else track.values
    if time < times[0]:
        return keys[0]
    if time >= times[-1]:
        return keys[-1]
    k = max(index for index in range(len(times)) if times[index] <= time)
    span = times[k + 1] - times[k]
    u = (time - times[k]) / span
    if track.interpolation == "STEP":
        return keys[k]
    if track.interpolation == "CUBICSPLINE":
        return (
            (2 * u**3 - 3 * u**2 + 1) * keys[k]
            + span * (u**3 - 2 * u**2 + u) * track.values[k, 2]
            + (-2 * u**3 + 3 * u**2) * keys[k + 1]
            + span * (u**3 - u**2) * track.values[k + 1, 0]
        )
    if track.channel == "rotation":
        return slerp(keys[k], keys[k + 1], u)
    return (1 - u) * keys[k] + u * keys[k + 1]


def rotate(quaternion, point):
    quaternion = quaternion / np.linalg.norm(quaternion)
    axis, w = quaternion[:3], quaternion[3]
    return point + 2 * np.cross(axis, np.cross(axis, point) + w * point)


def channels_at(model, clip=None, time=0.0):
    """For each node, its translation, rotation, scale and morph weights."""
    names = ("translation", "rotation", "scale", "weights")
    channels = [{name: np.array(getattr(n, name), float) for name in names} for n in model.nodes]
    for track in () if clip is None else model.clips[clip].tracks:
        values = sample(track, time)
        first = track.first_target
        channels[track.node][track.channel][first : first + len(values)] = values
    return channels


def blended(model, start, end, weight, under=None):
    result = []
    for node, (own, other) in enumerate(zip(start, end, strict=True)):
        above = node
        while above not in (None, under):
            above = model.nodes[above].parent
        mixed = {name: (1 - weight) * own[name] + weight * other[name] for name in own}
        mixed["rotation"] = slerp(own["rotation"], other["rotation"], weight)
        result.append(mixed if above == under else own)
    return result


def posed_vertices(model, part, clip=None, time=0.0, channels=None):
    channels = channels or channels_at(model, clip, time)

    def into_model_space(point, offset, node):
        point = (np.append(point, 1) @ offset)[:3]
        while node is not None:
            if model.nodes[node].shear is not None:
                point = point @ model.nodes[node].shear
            own = channels[node]
            point = rotate(own["rotation"], point * own["scale"]) + own["translation"]
            node = model.nodes[node].parent
        return point

    points = part.primitive.mesh.vertices.astype(float)
    if part.primitive.morph_positions is not None:
        weights = channels[part.node]["weights"]
        for weight, offsets in zip(weights, part.primitive.morph_positions, strict=True):
            points = points + weight * offsets.astype(float)
    if part.skin is None:
        copies = [np.eye(4)] if part.copies is None else part.copies
        return np.array([into_model_space(p, copy, part.node) for copy in copies for p in points])
    skin, influences = part.skin, part.primitive.influences
    return np.array(
        [
            sum(
                weight * into_model_space(point, skin.inverse_binds[joint], skin.joints[joint])
                for joint, weight in zip(joints, weights, strict=True)
                if weight > 0
            )
            for point, joints, weights in zip(
                points, influences.joints, influences.weights, strict=True
            )
        ]
    )
