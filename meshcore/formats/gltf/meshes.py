"""Each mesh, read once however many nodes use it, and the faults found on the way."""

from collections import defaultdict
from collections.abc import Iterator

from meshcore.formats.gltf import faults
from meshcore.formats.gltf.document import Document, Mesh
from meshcore.formats.gltf.primitives import Primitives
from meshcore.formats.messages import located, quoted
from meshcore.formats.source import Source
from meshcore.parts.part import FaultKind, FileFault, Primitive


def target_count(mesh: Mesh) -> int:
    """Primitives should agree on this. Where one has fewer targets, the rest do not move it."""
    return max((len(primitive.targets) for primitive in mesh.primitives), default=0)


def target_names(mesh: Mesh) -> tuple[str, ...]:
    """By convention they are in the mesh's extras, or in VRM 0.x in its primitives'."""
    given: list[object] = []
    for extras in (mesh.extras, *(primitive.extras for primitive in mesh.primitives)):
        if isinstance(extras, dict) and isinstance(extras.get("targetNames"), list):
            given = given or extras["targetNames"]
    names = [name if isinstance(name, str) else "" for name in given]
    names += [""] * (target_count(mesh) - len(names))
    return tuple(name or f"target_{i}" for i, name in enumerate(names[: target_count(mesh)]))


class Meshes:
    def __init__(self, document: Document, primitives: Primitives, source: Source) -> None:
        self._document = document
        self._primitives = primitives
        self._source = source
        self._skinned = {node.mesh for node in document.nodes if node.skin is not None}
        self._read: dict[int, dict[int, Primitive]] = {}

    def primitives(self, index: int) -> dict[int, Primitive]:
        """Those that have something to draw, by their number in the mesh."""
        if index not in self._read:
            mesh, self._read[index] = self._document.meshes[index], {}
            count = target_count(mesh)
            for number, entry in enumerate(mesh.primitives):
                label = self._label(index, number)
                with located(f"meshes[{index}].primitives[{number}]"):
                    primitive = self._primitives.read(
                        entry, count, label, is_skinned=index in self._skinned
                    )
                if primitive:
                    self._read[index][number] = primitive
                else:
                    self._source.warn(f"{label}: it is left out, as it has nothing to draw.")
        return self._read[index]

    def report_faults(self, skinned: set[Primitive]) -> list[FileFault]:
        """The faults of the meshes read so far. Corrected weights are also warned about."""
        found = []
        for mesh, number, kind, text in self._faults(skinned):
            found.append(FileFault(kind, f"{self._label(mesh, number)}: {text}", mesh, number))
            if kind.endswith("-weights"):
                self._source.warn(found[-1].message)
        return sorted(found, key=lambda fault: (fault.mesh, fault.primitive))

    def _faults(self, skinned: set[Primitive]) -> Iterator[tuple[int, int, FaultKind, str]]:
        sharing: defaultdict[object, list[tuple[int, int]]] = defaultdict(list)
        for mesh, primitives in self._read.items():
            for number, primitive in primitives.items():
                entry = self._document.meshes[mesh].primitives[number]
                is_draco = entry.extensions.draco is not None
                if text := faults.min_max_fault(primitive, is_draco=is_draco):
                    yield mesh, number, "wrong-min-max", text
                if primitive in skinned and primitive.influences:
                    for kind, text in faults.weight_faults(primitive.influences.stored_weights):
                        yield mesh, number, kind, text
                key = primitive if is_draco else entry.attributes["POSITION"]
                sharing[key].append((mesh, number))
        for users in sharing.values():
            if text := faults.stray_fault([self._read[m][n].mesh for m, n in users]):
                yield *users[0], "stray-vertices", text

    def _label(self, index: int, number: int) -> str:
        mesh = self._document.meshes[index]
        label = f"Mesh {quoted(mesh.name) if mesh.name else index}"
        return f"{label}, primitive {number}" if len(mesh.primitives) > 1 else label
