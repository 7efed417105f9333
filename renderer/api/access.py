"""How the rest of the renderer gets at what is behind a scene or a handle. Not exported."""

from renderer.api.handles import Thing, require_thing
from renderer.api.scene import Scene
from renderer.api.state import SceneState


def state_of(scene: Scene) -> SceneState:
    if not isinstance(scene, Scene):
        raise TypeError(f"scene must be a Scene, not {type(scene).__name__}")
    return scene._state


def locate(thing: Thing) -> tuple[SceneState, int]:
    """An object's scene and slot. Raises unless it is one object, and still in its scene."""
    return require_thing(thing)._state, thing._slot


def part_index(thing: Thing, part: int | str) -> int:
    return thing._model.part_index(part)
