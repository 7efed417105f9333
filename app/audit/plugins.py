"""The engines that have a cullproof plug-in, how to set it up, and which findings it covers."""

from dataclasses import dataclass

from meshcore.audit.results import FileReport, Finding

#: The blend weights that the Godot add-on allows for, unless a project changes its setting.
GODOT_WEIGHT_RANGE = (-1.0, 1.0)

#: Where the printed commands put the npm package.
WEB_FOLDER = "cullproof-web"

_WEB_COMMANDS = (f"cullproof plugin web --output {WEB_FOLDER}", f"npm install ./{WEB_FOLDER}")


@dataclass(frozen=True)
class Plugin:
    #: Shell commands, then what to do after them, then the code that this calls for.
    commands: tuple[str, ...]
    last_step: str
    code: str = ""
    #: Whether it culls by bounds of its own, so that bounds set by hand stop mattering.
    replaces_fixes: bool = True


PLUGINS = {
    "threejs": Plugin(
        _WEB_COMMANDS,
        "Then, once in your code:",
        'import { install } from "cullproof/three"; install(THREE);',
    ),
    "babylon": Plugin(
        _WEB_COMMANDS,
        "Then, once for each scene:",
        'import { install } from "cullproof/babylon"; install(scene);',
    ),
    "godot": Plugin(
        ("cullproof plugin godot --output addons",),
        "Then enable it in Project > Project Settings > Plugins, and choose "
        "Project > Tools > Reimport 3D Scenes (cullproof).",
        replaces_fixes=False,
    ),
}


def can_cover(
    report: FileReport, finding: Finding, godot_weight_range: tuple[float, float]
) -> bool:
    """Whether the engine's plug-in ends this finding. It leaves rigid meshes to the engine."""
    if finding.engine not in PLUGINS or not (finding.is_skinned or finding.is_morphed):
        return False
    if finding.engine == "godot" and finding.is_morphed:
        # At import the add-on widens its range to the file's own clips, but it sees no others.
        lowest, highest = report.clip_file_weights
        return godot_weight_range[0] <= lowest and highest <= godot_weight_range[1]
    return True
