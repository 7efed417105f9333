"""`--clips` in `view` and `verify`. Which files fit a model is decided as in the audit."""

import sys
from collections.abc import Sequence
from pathlib import Path

from app.output.terminal import printable
from meshcore import Model, ModelError
from meshcore.audit.jobs.clip_files import Character, ClipFile, is_same_file
from meshcore.audit.jobs.paths import model_files
from meshcore.audit.jobs.single import distinct_files


def load_clip_files(paths: Sequence[str], root: Path | None) -> dict[str, ClipFile]:
    """Each file that `--clips` names, once. Raises `ModelError` for one that cannot be read."""
    loaded = {}
    for file in distinct_files(model_files(paths)):
        if not isinstance(file, str):
            raise ModelError(file.error)
        loaded[file] = ClipFile.load(file, root)
    return loaded


def with_fitting_clips(
    model: Model, clip_files: dict[str, ClipFile], *, needs_one: bool = True
) -> Model:
    """`model` with the clips of each file that fits it. With `needs_one`, none is an error."""
    own_path = model.origin.path or ""
    others = {name: each for name, each in clip_files.items() if not is_same_file(name, own_path)}
    character = Character.assemble(model, others.items(), also_in_place=False)
    left_out = [each.model for name, each in others.items() if name not in character.sources]
    with_clips = [other for other in left_out if other.clips]
    names = ", ".join(other.name for other in with_clips)
    if needs_one and others and len(left_out) == len(others):
        model.with_clips((with_clips or left_out)[0])  # raises the reason, if no track matches
        raise ModelError(
            f"{model.name} has too few of the nodes of {names} for those clips to be meant for it. "
            "Nodes are matched by name"
        )
    if names:
        message = f"{model.name}: clips that do not fit it are left out: {names}"
        print(f"cullproof: {printable(message)}", file=sys.stderr)
    return character.model
