"""The bytes of buffers and buffer views, read when first needed."""

from meshcore.errors import ModelError
from meshcore.formats.gltf.compression import decode_meshopt, should_decode
from meshcore.formats.gltf.document import BufferView, Document, MeshoptView
from meshcore.formats.messages import item, located
from meshcore.formats.source import Source


class Buffers:
    def __init__(self, document: Document, binary: memoryview | None, source: Source) -> None:
        self._document = document
        self._binary = binary
        self._source = source
        self._buffers: dict[int, memoryview] = {}
        self._views: dict[int, memoryview] = {}

    def view(self, index: int) -> memoryview:
        """A buffer view's bytes, decompressed."""
        if index not in self._views:
            view = item(self._document.buffer_views, index, "bufferViews")
            with located(f"bufferViews[{index}]"):
                self._views[index] = self._read_view(view)
        return self._views[index]

    def _read_view(self, view: BufferView) -> memoryview:
        packed = view.extensions.meshopt_khr or view.extensions.meshopt_ext
        if packed is None:
            return self._slice(view)
        fallback = item(self._document.buffers, view.buffer, "buffers")
        if should_decode("meshopt", has_fallback=bool(fallback.uri)):
            return decode_meshopt(self._slice(packed), packed, self._source.budget)
        return self._slice(view)

    def _slice(self, view: BufferView | MeshoptView) -> memoryview:
        data, end = self._buffer(view.buffer), view.byte_offset + view.byte_length
        if end > len(data):
            raise ModelError(
                f"it ends at byte {end:,} of buffers[{view.buffer}], which has only {len(data):,}"
            )
        return data[view.byte_offset : end]

    def _buffer(self, index: int) -> memoryview:
        if index not in self._buffers:
            buffer = item(self._document.buffers, index, "buffers")
            with located(f"buffers[{index}]"):
                if buffer.uri:
                    data = memoryview(self._source.read_uri(buffer.uri))
                elif index == 0 and self._binary is not None:
                    data = self._binary
                else:
                    raise ModelError("its data is missing: it has no URI and no GLB binary chunk")
                if len(data) < buffer.byte_length:
                    raise ModelError(
                        f"it is truncated: it should have {buffer.byte_length:,} bytes, but has "
                        f"{len(data):,}"
                    )
            self._buffers[index] = data
        return self._buffers[index]
