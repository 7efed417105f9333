"""Runs a module, and keeps a file that says where each ImGui control of its last frame was.

python -m tests.support.report_controls FILE -m MODULE [ARGUMENT ...]
"""

import json
import runpy
import sys
from pathlib import Path

from slimgui import imgui

file, _, module, *arguments = sys.argv[1:]
centres, written = {}, {}


def noting(control):
    def call(label, *rest, **options):
        result = control(label, *rest, **options)
        if imgui.is_item_visible():
            (left, top), (right, bottom) = imgui.get_item_rect_min(), imgui.get_item_rect_max()
            name = label.lstrip("#").split("##")[0].strip()
            centres[name] = round((left + right) / 2), round((top + bottom) / 2)
        return result

    return call


def render(real=imgui.render):
    global centres, written
    real()
    if centres != written:
        Path(f"{file}.new").write_text(json.dumps(centres))
        Path(f"{file}.new").replace(file)
    centres, written = {}, centres


for name in ("button", "checkbox", "input_text", "selectable"):
    setattr(imgui, name, noting(getattr(imgui, name)))
imgui.render = render
sys.argv = [module, *arguments]
runpy.run_module(module, run_name="__main__", alter_sys=True)
