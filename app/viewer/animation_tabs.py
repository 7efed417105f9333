"""The tabs that pose the model."""

import math

from slimgui import imgui

from app.ui import theme, widgets
from app.viewer.playback import Playback
from app.viewer.subject import Subject

_CLAMPED = imgui.SliderFlags.ALWAYS_CLAMP
_LARGEST_WEIGHT = 1000.0  # for typed values; the sliders themselves run from -1 to 2


def clips(playback: Playback) -> None:
    _transport(playback)
    imgui.separator()
    with widgets.region("clips", 0):
        if widgets.list_row("Rest pose", "rest", playback.clip is None):
            playback.switch_to(None)
        for index, clip in enumerate(playback.model.clips):
            if widgets.list_row(clip.name, index, playback.clip == index, f"{clip.duration:.2f} s"):
                playback.switch_to(index)


def morphs(subject: Subject) -> None:
    model, weights = subject.model, subject.playback.weights
    imgui.begin_disabled(not weights)
    if imgui.button("Reset the weights", (-1, 0)):
        weights.clear()
    imgui.end_disabled()
    with widgets.region("targets", 0):
        for node in subject.morphed_nodes:
            widgets.section(model.nodes[node].name)
            names = model.nodes[node].target_names
            for target, weight in enumerate(subject.pose.morph_weights(node).tolist()):
                imgui.push_id(f"{node} {target}")
                name = names[target] if target < len(names) else f"target {target}"
                is_by_hand = target in weights.get(node, ())
                label = widgets.field(name, theme.ACCENT if is_by_hand else theme.MUTED, 0.58)
                is_edited, weight = imgui.slider_float(label, weight, -1, 2, "%.2f")
                if is_edited and math.isfinite(weight):
                    clamped = min(max(weight, -_LARGEST_WEIGHT), _LARGEST_WEIGHT)
                    weights.setdefault(node, {})[target] = clamped
                imgui.pop_id()


def _transport(playback: Playback) -> None:
    if imgui.button(f"{'Pause' if playback.is_playing else 'Play'}###play", (widgets.em(4), 0)):
        playback.toggle()
    imgui.same_line()
    imgui.set_next_item_width(-1)
    is_edited, time = imgui.slider_float("##time", playback.time, 0, playback.duration, "%.2f s")
    if is_edited and math.isfinite(time):
        playback.seek(time)

    playback.loops = widgets.switch("Loop", playback.loops)
    imgui.same_line(widgets.em(4) + imgui.get_style().item_spacing[0])
    imgui.set_next_item_width(-1)
    flags = _CLAMPED | imgui.SliderFlags.LOGARITHMIC
    is_edited, speed = imgui.slider_float("##speed", playback.speed, 0.05, 4, "speed %.2fx", flags)
    if is_edited and math.isfinite(speed):
        playback.speed = speed
