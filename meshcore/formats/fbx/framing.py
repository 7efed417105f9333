"""Whether an FBX file is whole. ufbx reads what it can of one that was cut short, and is silent."""

import re
import struct

from meshcore.errors import ModelError
from meshcore.formats.detect import FBX_MAGIC
from meshcore.formats.source import Source
from meshcore.formats.text import plain_lines

_HEADER_SIZE, _BYTE_ORDER_AT = 27, 22
#: From this version on, a record's header holds 64-bit offsets.
_WIDE_VERSION = 7500
_FOOTER_START, _FOOTER_END = b"\xfa\xbc", bytes.fromhex("f85a8c6adef5d97eece90ce3758f290b")

_NOT_STRUCTURE = bytes(set(range(256)) - set(b'{}";\n'))
_STRING_OR_COMMENT = re.compile(rb'"[^"]*"|;[^\n]*')
_LAST_BRACE = re.compile(rb"\}\s*(;[^\n]*\s*)*\Z")
_TAIL_SIZE = 4096


def whole_file(data: bytes, source: Source) -> bytes:
    """The file as ufbx needs it, or `ModelError` if it stops early."""
    if data.startswith(FBX_MAGIC):
        _check_binary(data)
        return data
    text = plain_lines(data)
    _check_ascii(text, source)
    return text


def _check_binary(data: bytes) -> None:
    """Each top-level record begins with the offset of the next. One of zeros ends the list."""
    truncated = ModelError(
        f"the file is truncated: it stops, unfinished, after {len(data):,} bytes"
    )
    if len(data) < _HEADER_SIZE:
        raise truncated
    order = ">" if data[_BYTE_ORDER_AT] else "<"
    (version,) = struct.unpack_from(f"{order}I", data, _BYTE_ORDER_AT + 1)
    record = struct.Struct(order + ("QQQB" if version >= _WIDE_VERSION else "IIIB"))
    offset = _HEADER_SIZE
    while True:
        if offset + record.size > len(data):
            raise truncated
        if not (end := record.unpack_from(data, offset)[0]):
            break
        if end <= offset:
            raise ModelError(f"the record at byte {offset:,} is corrupt: it ends before it begins")
        offset = end
    # Some writers leave the footer out, but none begins one and stops.
    footer = data[offset + record.size :]
    if footer and _FOOTER_START.startswith(footer[:2]) and _FOOTER_END not in footer:
        raise truncated


def _check_ascii(text: bytes, source: Source) -> None:
    braces = _STRING_OR_COMMENT.sub(b"", text.translate(None, _NOT_STRUCTURE))
    ending = _LAST_BRACE.search(text[-_TAIL_SIZE:])
    # The connections come last but for the takes, which only files before FBX 7 need.
    connections = max(text.rfind(b"\nConnections:"), 0) or text.rfind(b"Connections:")
    is_legacy = b"FBXHeaderExtension" not in text
    if braces.count(b"{") > braces.count(b"}") or not ending or (connections < 0 and not is_legacy):
        line_count = text.count(b"\n")
        raise ModelError(f"the file is truncated: it stops, unfinished, at line {line_count:,}")
    if re.search(rb"FBXVersion:\s*6", text[:_TAIL_SIZE]) and text.find(b"Takes:", connections) < 0:
        source.warn("It has no Takes section. If it should have clips, it was cut short.")
