"""The bundled fox, with its coarser levels of detail and its walk."""

from functools import cache

from app.sample import sample_model_path
from meshcore import Model, load_model
from renderer import Lod


@cache
def fox_levels() -> tuple[Model, Model, Model]:
    """Finest first. The finest has the clips "idle", "dash", "puff" and "walk"."""
    path = sample_model_path()
    walk, middle, far = (
        load_model(path.with_stem(f"{path.stem}_{name}")) for name in ("walk", "middle", "far")
    )
    return load_model(path).with_clips(walk), middle, far


def fox_lod(finest: Model) -> Lod:
    """`finest` is the first of `fox_levels`, or a copy of it with other clips."""
    return Lod([finest, *fox_levels()[1:]], screen_sizes=(0.4, 0.125))
