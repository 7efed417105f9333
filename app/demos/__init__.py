"""The demos, by name. Each is imported only when it is run, so that `--help` stays quick."""

from typing import NamedTuple


class Listing(NamedTuple):
    summary: str
    #: Its `Demo` class, as `pkgutil.resolve_name` takes it.
    where: str
    #: Whether it is large enough to gain from Numba. The others never wait for a compiler.
    uses_numba: bool = False


DEMOS = {
    "quad": Listing("a mesh outgrows its box (the default)", "app.demos.quad:QuadDemo"),
    "montage": Listing("a character dashes out of its box", "app.demos.montage:MontageDemo"),
    "waves": Listing("a shader moves vertices", "app.demos.waves:WavesDemo"),
    "crowd": Listing("1,000 characters among 100,000 props", "app.demos.crowd:CrowdDemo", True),
    "terrain": Listing("sculpt a million vertices", "app.demos.terrain:TerrainDemo"),
    "city": Listing(
        "shadows, levels of detail and occlusion", "app.demos.city.screen:CityDemo", True
    ),
}
