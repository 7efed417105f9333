"""Names for nodes and primitives that stay the same when a re-export renumbers the nodes."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from meshcore.model.model import Model
from meshcore.model.origin import numbered_name
from meshcore.parts.part import Part

_UNNAMED = "(unnamed)"


class Labels:
    """A node's label is its name. Nodes that share a name also get their path from the root.

    Nodes that share their path too are numbered, in an order that depends on their content.
    """

    def __init__(self, model: Model, parts_by_node: Mapping[int, Sequence[Part]]) -> None:
        self._model, self._parts = model, parts_by_node
        self._names = [self._name(node) for node in range(len(model.nodes))]
        self._namesakes: defaultdict[tuple[str, bool], list[int]] = defaultdict(list)
        for node, name in enumerate(self._names):
            self._namesakes[name, node in parts_by_node].append(node)
        self._name_counts = Counter(node.name for node in model.nodes)
        self._labels: dict[int, str] = {}

    def node(self, node: int) -> str:
        """Unique among the nodes that have a mesh, and among those that have none."""
        if node not in self._labels:
            self._label_all(self._namesakes[self._names[node], node in self._parts])
        return self._labels[node]

    def part(self, part: Part) -> str:
        if len(self._parts[part.node]) == 1 and part.primitive_index == 0:
            return self.node(part.node)
        return f"{self.node(part.node)}, primitive {part.primitive_index}"

    def space(self, frame: int | None) -> str:
        return "model" if frame is None else f"node {self.node(frame)}"

    def unique_name(self, node: int) -> str | None:
        """The node's name in the file, if it has one that no other node has."""
        name = self._model.nodes[node].name
        return name if name != numbered_name(node) and self._name_counts[name] == 1 else None

    def _name(self, node: int) -> str:
        """The loader calls an unnamed node by its number. Its mesh may have a better name."""
        numbered = numbered_name(node)
        if (name := self._model.nodes[node].name) != numbered:
            return name
        if parts := self._parts.get(node):
            name = parts[0].name
            # The parts of a mesh with several primitives have a suffix each.
            if len(parts) > 1:
                name = name.removesuffix(f".{parts[0].primitive_index}").split(" (")[0]
        return _UNNAMED if name == numbered else name

    def _label_all(self, namesakes: list[int]) -> None:
        if len(namesakes) == 1:
            self._labels[namesakes[0]] = self._names[namesakes[0]]
            return
        by_path: defaultdict[str, list[int]] = defaultdict(list)
        for node in namesakes:
            chain = self._model.rig.ancestry(node)[::-1]
            by_path["/" + "/".join(self._names[link] for link in chain)].append(node)
        for path, twins in by_path.items():
            for rank, node in enumerate(sorted(twins, key=self._content), 1):
                self._labels[node] = f"{path} #{rank}" if len(twins) > 1 else path

    def _content(self, node: int) -> tuple[float, ...]:
        entry = self._model.nodes[node]
        meshes = [part.primitive.mesh for part in self._parts.get(node, ())]
        corners = [x for mesh in meshes for x in (*mesh.bounds.min, *mesh.bounds.max)]
        numbers = (*entry.translation, *entry.rotation, *entry.scale, *corners)
        # Rounded, so that an exporter's noise does not change the order.
        return sum(mesh.vertex_count for mesh in meshes), *(float(f"{x:.4g}") for x in numbers)
