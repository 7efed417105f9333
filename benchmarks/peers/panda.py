"""Panda3D drawing the frame benchmarks. It speaks the same line protocol as three.mjs."""

import ctypes
import json
import sys
from collections import defaultdict
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
from panda3d import core

from benchmarks.props import INDICES, props
from benchmarks.scenery import CUBE, CUBE_INDICES
from renderer.gpu.sources import shader_source

_CELLS_ACROSS = 16


class Stage:
    def __init__(self, size: list[int], lens: list[float], views: list[Any]) -> None:
        self._engine = core.GraphicsEngine.get_global_ptr()
        pipe = core.GraphicsPipeSelection.get_global_ptr().make_module_pipe("p3headlessgl")
        wanted = core.FrameBufferProperties()
        wanted.set_rgba_bits(8, 8, 8, 8)
        wanted.set_depth_bits(24)
        self._buffer = self._engine.make_output(
            pipe,
            "",
            0,
            wanted,
            core.WindowProperties(size=tuple(size)),
            core.GraphicsPipe.BF_refuse_window,
        )
        self._buffer.set_clear_color((0, 0, 0, 1))
        self._finish = ctypes.CDLL("libGL.so.1").glFinish
        self._poses = [core.Mat4(*np.linalg.inv(view).ravel()) for view in views]

        fov, near, far = lens
        optics = core.PerspectiveLens()
        optics.set_min_fov(fov)
        optics.set_aspect_ratio(size[0] / size[1])
        optics.set_near_far(near, far)
        self._camera = core.NodePath(core.Camera("", optics))
        self._buffer.make_display_region().set_camera(self._camera)
        self._graphs: dict[str, Any] = {}

    def load_cubes(self, path: str) -> None:
        transforms = np.fromfile(path).reshape(-1, 4, 4)
        self._graphs = {"plain": _plain_graph(transforms), "cells": _flattened_cells(transforms)}

    def load_props(self, count: int, sides: int) -> None:
        root = self._graphs["props"] = _root()
        for vertices, matrix in zip(*props(count, sides), strict=True):
            node = root.attach_new_node(_geom_node(vertices, INDICES))
            node.set_mat(core.Mat4(*matrix.ravel()))

    def frame(self, name: str, step: int) -> float:
        if self._camera.get_parent() != self._graphs[name]:
            self._camera.reparent_to(self._graphs[name])
        start = perf_counter()
        self._camera.set_mat(self._poses[step % len(self._poses)])
        self._engine.render_frame()
        self._finish()
        return perf_counter() - start

    def covered_pixels(self) -> int:
        picture = self._buffer.get_screenshot().get_ram_image_as("RGB")
        return int(np.frombuffer(picture, np.uint8).reshape(-1, 3).any(axis=1).sum())


def _geom_node(vertices: Any, indices: Any) -> Any:
    data = core.GeomVertexData("", core.GeomVertexFormat.get_v3(), core.Geom.UH_static)
    data.modify_array_handle(0).copy_data_from(vertices.astype(np.float32))
    triangles = core.GeomTriangles(core.Geom.UH_static)
    triangles.set_index_type(core.Geom.NT_uint16)
    triangles.modify_vertices().modify_handle().copy_data_from(indices.astype(np.uint16))
    geom, node = core.Geom(data), core.GeomNode("")
    geom.add_primitive(triangles)
    node.add_geom(geom)
    return node


def _cube() -> Any:
    return core.NodePath(_geom_node(CUBE, CUBE_INDICES))


def _root() -> Any:
    root = core.NodePath("")
    vertex = Path(__file__).with_name("panda.vert").read_text()
    root.set_shader(core.Shader.make(core.Shader.SL_GLSL, vertex, shader_source("mesh.frag")))
    return root


def _plain_graph(transforms: Any) -> Any:
    root, cube = _root(), _cube()
    for matrix in transforms:
        cube.copy_to(root).set_mat(core.Mat4(*matrix.ravel()))
    return root


def _flattened_cells(transforms: Any) -> Any:
    """What a Panda3D user does for static scenery: merge it into one mesh per cell of a grid."""
    root, cube = _root(), _cube()
    cells: defaultdict[tuple[int, ...], Any] = defaultdict(lambda: root.attach_new_node(""))
    places = transforms[:, 3, ::2]
    for matrix, cell in zip(transforms, places // (np.ptp(places) / _CELLS_ACROSS), strict=True):
        cube.copy_to(cells[tuple(cell)]).set_mat(core.Mat4(*matrix.ravel()))
    for cell in cells.values():
        cell.flatten_strong()
    return root


def main() -> None:
    core.load_prc_file_data("", "coordinate-system y-up-right\ngl-version 3 3\nnotify-level error")
    for line in sys.stdin:
        request = json.loads(line)
        reply: object = None
        match request.pop("call"):
            case "version":
                reply = f"Panda3D {core.PandaSystem.get_version_string()}"
            case "open":
                stage = Stage(**request)
            case "load_cubes":
                stage.load_cubes(**request)
            case "load_props":
                stage.load_props(**request)
            case "run":
                reply = [(stage.frame(request["name"], step), None) for step in request["steps"]]
            case "covered_pixels":
                reply = stage.covered_pixels()
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
