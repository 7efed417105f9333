"""Draw records: all that is needed to draw each piece of each style, kept between frames."""

import numpy as np

from meshcore import Material
from meshcore.arrays import Ints
from meshcore.geometry.transforms import IDENTITY
from renderer.queue.meshes import MeshList
from renderer.queue.states import DrawState, DrawStates
from renderer.scene.appearance import Displacement, Shading, text_of
from renderer.scene.style_facts import Style
from renderer.scene.styles import Styles
from renderer.storage.columns import Column, ColumnSet
from renderer.storage.numbering import Numbering
from renderer.storage.slots import distinct

_PLAIN = Material()
# A blended surface casts a shadow where it is at least this opaque.
_BLENDED_CUTOFF = 0.5


class DrawRecords(ColumnSet):
    """Its rows are those of `Styles.pieces`. Python visits a style once, when it is new."""

    def __init__(self) -> None:
        self.meshes = MeshList()
        self.states = Numbering[DrawState]()
        self._state_ids: dict[DrawState, int] = {}
        self._make_state = DrawStates().state
        self._membership_stamp = 0
        self._style_stamps: Ints = np.zeros(0, np.int64)
        #: True while it is being changed. If an interruption leaves it so, make a new one.
        self.is_changing = False

        self.mesh = Column(np.intp)
        self.mesh_stamp = Column(np.int64)
        self.state = Column(np.int32)
        self.depth_state = Column(np.int32)
        self.is_blended = Column(bool)
        #: Whether its material or its shading may cut holes in it, so that it can hide nothing.
        self.is_masked = Column(bool)
        self.is_single_sided = Column(bool)
        #: Whether to draw back faces before front ones, if it is blended. That can double the cost
        #: of its pixels, so a plain material goes without.
        self.orders_sides = Column(bool)

        self.color = Column(np.float32, _PLAIN.color)
        #: A mesh with no material is grey, unless it has vertex colours.
        self.has_no_material = Column(bool)
        #: Whether the shader reads `factors`, which are as `instances.glsl` lists them.
        self.has_factors = Column(bool)
        self.factors = Column(np.float32, _factors(_PLAIN))
        self.reads_instance_id = Column(bool)

        #: A part that its node's matrix alone places: the node's place in the rig, and that matrix
        #: in the rest pose. Other parts are posed by the vertex shader.
        self.is_rigid_part = Column(bool)
        self.node_position = Column(np.int32)
        self.rest_matrix = Column(np.float64, IDENTITY[:, :3])
        self.is_posed_by_shader = Column(bool)
        self.copy_count = Column(np.int32, 1)

    def update(self, styles: Styles) -> None:
        """Record new styles, and forget the meshes and states that no style uses any more."""
        if self._membership_stamp == styles.membership_stamp:
            return
        self.is_changing = True
        self.reserve(styles.pieces.capacity)
        stamps = styles.stamp.values * (styles.member_count.values > 0)
        known = np.pad(self._style_stamps, (0, len(stamps) - len(self._style_stamps)))
        new = ((stamps != known) & (stamps != 0)).nonzero()[0]
        for style_id in new[stamps[new].argsort()].tolist():
            self._record(styles[style_id], styles.first_piece.values.item(style_id))

        live = stamps.nonzero()[0]
        owners, _, rows = styles.piece_rows(live)
        uses = styles.member_count[live][owners] * self.copy_count[rows].astype(np.int64)
        self.meshes.set_use_counts(np.bincount(self.mesh[rows], uses, self.meshes.capacity))
        in_use = np.union1d(self.state[rows], self.depth_state[rows]).tolist()
        for state_id in sorted(self.states.items.keys() - in_use):
            del self._state_ids[self.states[state_id]]
            self.states.drop(state_id)
        self._style_stamps, self._membership_stamp = stamps, styles.membership_stamp
        self.is_changing = False

    def refresh_meshes(self, rows: Ints, mesh_stamps: Ints) -> None:
        """Catch up with the meshes of these rows, given their styles' `mesh_stamp`s."""
        if np.count_nonzero(is_stale := self.mesh_stamp[rows] != mesh_stamps):
            self.is_changing = True
            self.meshes.refresh(distinct(self.mesh[rows[is_stale]]))
            self.mesh_stamp[rows[is_stale]] = mesh_stamps[is_stale]
            self.is_changing = False

    def _record(self, style: Style, first_row: int) -> None:
        appearance, asset = style.appearance, style.asset
        displacement, shading = appearance.displacement, appearance.shading
        counts_elements = _reads(displacement, "gl_VertexID") or _reads(shading, "gl_PrimitiveID")
        for row, (mesh, part, _) in enumerate(asset.pieces, first_row):
            own = appearance.material or (part.primitive.material if part else None)
            material = own or _PLAIN
            state = self._make_state(material, appearance, part, mesh.snapshot.topology)
            needs_own_buffers = bool(counts_elements or state.posing - {"POSED"})
            self.mesh[row], self.mesh_stamp[row] = self.meshes.number(mesh, needs_own_buffers), 0
            self.state[row] = self._state_id(state)
            self.depth_state[row] = self._state_id(state.for_depth())
            self.is_blended[row] = material.alpha_mode == "BLEND"
            self.is_masked[row] = state.has_holes and material.alpha_mode != "BLEND"
            self.is_single_sided[row] = not material.double_sided
            is_rich = bool(state.shading or not material.is_plain)
            self.orders_sides[row] = is_rich and material.double_sided
            self.color[row], self.has_no_material[row] = material.color, own is None
            self.has_factors[row] = is_rich or state.has_holes
            self.reads_instance_id[row] = _reads(displacement, "gl_InstanceID")
            if own is None:
                self.factors.reset(row)
            else:
                self.factors[row] = _factors(material)

            self.is_posed_by_shader[row] = bool(state.posing)
            self.is_rigid_part[row] = part is not None and not state.posing
            self.copy_count[row] = part.copy_count if part else 1
            if part and not state.posing:
                self.node_position[row] = position = asset.rest.model.rig.position[part.node]
                self.rest_matrix[row] = asset.rest.matrices[position, :, :, 0]
            else:
                self.rest_matrix.reset(row)

    def _state_id(self, state: DrawState) -> int:
        if (state_id := self._state_ids.get(state)) is None:
            state_id = self._state_ids[state] = self.states.next_free()
            self.states.put(state_id, state)
        return state_id


def _reads(hook: Displacement | Shading | None, name: str) -> bool:
    return hook is not None and name in text_of(hook).code_words


def _factors(material: Material) -> tuple[tuple[float, ...], ...]:
    cutoff = _BLENDED_CUTOFF if material.alpha_mode == "BLEND" else material.alpha_cutoff
    return (
        (material.metallic, material.roughness, material.normal_scale, material.occlusion_strength),
        (*material.emissive, cutoff),
    )
