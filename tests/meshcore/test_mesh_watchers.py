"""No exception and no other thread can make a watcher miss an accepted update."""

import sys
import threading
from itertools import count

import numpy as np
import pytest

from meshcore import Bounds, DynamicMesh
from meshcore.mesh.dynamic import settled_snapshot

QUAD = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (-2, 3, 0)], float)
UPDATES = {
    "update": lambda mesh: mesh.update(QUAD * 2, [1, 2, 3], colors=QUAD),
    "try_update": lambda mesh: mesh.try_update(1, QUAD * 2),
    "range": lambda mesh: mesh.try_update_range(1, 1, QUAD[:2] * 5),
    "indices": lambda mesh: mesh.update_indices([1, 2, 3]),
    "attributes": lambda mesh: mesh.update_attributes(attributes={"heat": QUAD}),
}


class Follower:
    """Keeps up with a mesh as a scene does: it reads the snapshot only after a notice."""

    def __init__(self, mesh):
        self.mesh, self.is_told = mesh, False
        mesh.watch(self)
        self.snapshot = mesh.active

    def mesh_changed(self):
        self.is_told = True

    def frame(self):
        if self.is_told:
            self.is_told = False
            self.snapshot = settled_snapshot(self.mesh)
        return self.snapshot


def interrupted(call, mesh, step):
    """Whether `call` got as far as its `step`th function entry, which then raised."""
    entries = count()

    def trace(frame, event, argument):
        if next(entries) == step:
            raise KeyboardInterrupt

    previous = sys.gettrace()
    sys.settrace(trace)
    try:
        call(mesh)
    except KeyboardInterrupt:
        return True
    finally:
        sys.settrace(previous)
    return False


def on_another_thread(work):
    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    return thread


@pytest.mark.parametrize("update", UPDATES.values(), ids=UPDATES)
def test_an_interrupt_at_any_function_entry_leaves_before_or_after(update):
    def fresh():
        return DynamicMesh(QUAD, [0, 1, 2], referenced_only=True, smooth_normals=True)

    def contents(snapshot):
        arrays = {name: stream.array.tolist() for name, stream in snapshot.streams.items()}
        return snapshot.revision, snapshot.bounds, arrays

    finished = fresh()
    update(finished)
    outcomes, seen = [contents(fresh().active), contents(finished.active)], set()
    for step in count():
        mesh = fresh()
        followers = [Follower(mesh), Follower(mesh)]
        if not interrupted(update, mesh, step):
            break
        seen.add(outcomes.index(contents(mesh.active)))
        assert all(follower.frame() is mesh.active for follower in followers)
        on_another_thread(lambda mesh=mesh: mesh.try_update(7, QUAD * 3, [0, 1, 2])).join(5)
        assert mesh.active.bounds == Bounds((0, 0, 0), (3, 3, 0)), "a lock is still held"
    assert seen == {0, 1}


def test_a_frame_between_the_first_notice_and_the_swap_gets_the_new_snapshot():
    mesh = DynamicMesh(QUAD, [0, 1, 2])
    frames = []

    class Meddler:
        """Starts a frame at the first notice, and stops the second from reaching the follower."""

        def __init__(self, act):
            self.mesh_changed = act

    def stop_after_the_swap():
        if mesh.active.revision:
            raise KeyboardInterrupt

    def start_a_frame():
        frames.append(on_another_thread(follower.frame))
        frames[0].join(0.05)

    mesh.watch(first := Meddler(stop_after_the_swap))
    follower = Follower(mesh)
    mesh.watch(last := Meddler(start_a_frame))
    with pytest.raises(KeyboardInterrupt):
        mesh.update(QUAD * 2)
    frames[0].join(5)
    assert follower.frame().revision == 1
    del first, last


def test_a_refusal_tells_no_one():
    follower = Follower(DynamicMesh(QUAD, [0, 1, 2]))
    assert not follower.mesh.try_update_indices(1, [0, 1, 9])
    assert not follower.is_told
