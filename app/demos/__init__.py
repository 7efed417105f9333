"""The demos. Each name is a module here, with a `Demo` named after it, such as `QuadDemo`."""

DEMOS = {
    "quad": "a mesh outgrows its box (the default)",
    "montage": "a character dashes out of its box",
    "waves": "a shader moves vertices",
    "crowd": "1,000 characters among 100,000 props",
    "terrain": "sculpt a million vertices",
}
