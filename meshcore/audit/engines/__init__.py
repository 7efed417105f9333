"""One module per engine: how it bounds a mesh, and the space, axes and units of its fix."""

from meshcore.audit.engines.babylon import Babylon
from meshcore.audit.engines.bevy import Bevy
from meshcore.audit.engines.engine import Engine
from meshcore.audit.engines.godot import Godot
from meshcore.audit.engines.threejs import ThreeJs
from meshcore.audit.engines.unity import Unity
from meshcore.audit.engines.unreal import Unreal

ENGINES: dict[str, Engine] = {
    engine.name: engine for engine in (ThreeJs(), Babylon(), Unreal(), Unity(), Godot(), Bevy())
}
