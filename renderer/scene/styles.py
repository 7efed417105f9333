"""The styles that a scene's objects have: numbering them, counting their members, dropping them."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Iterable
from functools import partial
from itertools import count

import numpy as np

from meshcore.arrays import Ints
from renderer.scene.appearance import Appearance
from renderer.scene.assets import Asset, Assets, PinnedMesh
from renderer.scene.bounding import Bounding
from renderer.scene.sources import BoundsSource
from renderer.scene.style_facts import Style, StyleFacts, mesh_box
from renderer.storage.atomic import Step, commit
from renderer.storage.numbering import Numbering

NO_STYLE = -1

_stamps = count(1)


class Styles(StyleFacts):
    """Numbers the styles in use, and drops each, and then its asset, with its last object."""

    def __init__(self) -> None:
        super().__init__()
        self.assets = Assets()
        self._styles = Numbering[Style]()
        self._ids: dict[Style, int] = {}
        self._boundings = weakref.WeakValueDictionary[tuple[Asset, BoundsSource], Bounding]()
        self._unpinned: set[weakref.ref[PinnedMesh]] = set()
        #: Changes whenever a style gains or loses objects.
        self.membership_stamp = 0

    def __getitem__(self, style_id: int) -> Style:
        return self._styles.items[style_id]

    def style(self, asset: Asset, appearance: Appearance, source: BoundsSource) -> Style:
        """Raises if the three do not fit together. It changes nothing that objects can see."""
        if (bounding := self._boundings.get((asset, source))) is None:
            bounding = self._boundings[asset, source] = Bounding(asset, source)
        return Style(bounding, appearance)

    def number(self, style: Style) -> int:
        """A style's id. A new one has no members until the steps of `recount` are run."""
        if (style_id := self._ids.get(style)) is None:
            style_id = self._styles.next_free()
            self.reserve(style_id + 2)  # the last row stays blank, for `NO_STYLE`
            commit(*self._registration(style_id, style))
        return style_id

    def recount(self, leaving: Ints | None, joining: Iterable[tuple[int, Ints]]) -> list[Step]:
        """Steps for slots that leave the styles `leaving`, and for ascending ones that join."""
        counts: dict[int, int] = {}
        if leaving is not None:
            ids, numbers = np.unique(leaving, return_counts=True)
            counts = dict(
                zip(ids.tolist(), (self.member_count[ids] - numbers).tolist(), strict=True)
            )
        spans: dict[int, tuple[int, int]] = {}
        for style_id, slots in joining:
            before = counts.get(style_id, self.member_count.values.item(style_id))
            first, stop = slots.item(0), slots.item(-1) + 1
            if before:
                old = spans.get(style_id) or self.span[style_id].tolist()
                first, stop = min(first, old[0]), max(stop, old[1])
            counts[style_id], spans[style_id] = before + len(slots), (first, stop)

        def store() -> None:
            for style_id, span in spans.items():
                self.span[style_id] = span
            for style_id, members in counts.items():
                self.member_count[style_id] = members
                if members == 0:
                    self._drop(style_id)
            self.membership_stamp = next(_stamps)

        return [store]

    def has_new_snapshots(self) -> bool:
        return bool(self.assets.changed or self._unpinned)

    def pin_meshes(self, mark: Callable[[Ints], None]) -> None:
        """Take the newest snapshot of each changed mesh, and `mark` the styles whose box changes.

        A mesh stays listed until all this is done, so an interruption cannot lose an update.
        """
        self._unpinned |= self.assets.changed.copy()
        self.assets.changed -= self._unpinned
        touched: set[int] = set()
        for reference in self._unpinned:
            if (mesh := reference()) is not None:
                mesh.pin()
                touched |= mesh.style_ids
        if touched:
            styles, ids = self._styles.items, np.fromiter(touched, np.intp, len(touched))
            rows = np.array([mesh_box(styles[n].bounding.measure.meshes()) for n in ids.tolist()])
            mark(ids[(rows != self.box[ids]).any(axis=1)])
            self.box[ids], self.mesh_stamp[ids] = rows, next(_stamps)
        self._unpinned.clear()

    def _registration(self, style_id: int, style: Style) -> list[Step]:
        facts, stamp = self._facts_of(style), next(_stamps)

        def store() -> None:
            self.stamp[style_id] = self.mesh_stamp[style_id] = stamp
            for column, value in facts:
                column[style_id] = value
            for mesh in style.asset.meshes:
                mesh.style_ids.add(style_id)
            self._ids[style] = style_id

        return [store, partial(self._styles.put, style_id, style)]

    def _drop(self, style_id: int) -> None:
        """May be repeated. Piece rows are freed last, so they can leak but never be freed twice."""
        rows = self.first_piece.values.item(style_id), self.piece_count.values.item(style_id)
        if (style := self._styles.items.get(style_id)) is not None:
            self._ids.pop(style, None)
            for mesh in style.asset.meshes:
                mesh.style_ids.discard(style_id)
        self.piece_count.reset(style_id)
        for column in self.columns():
            column.reset(style_id)
        self._styles.drop(style_id)
        self.pieces.ranges.free(*rows)
