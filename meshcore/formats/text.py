"""Text, however an editor or exporter encoded it."""

import codecs

# UTF-32 comes first, because its little-endian mark begins with UTF-16's.
_MARKS = (
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
    ((codecs.BOM_UTF8,), "utf-8-sig"),
)


def decode_text(data: bytes) -> str:
    """By its byte-order mark, else as UTF-8, else as Windows wrote it. Only names can suffer."""
    for marks, encoding in _MARKS:
        if data.startswith(marks):
            return data.decode(encoding, "replace")
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")


def decode_lines(data: bytes) -> str:
    """Text whose lines all end in a line feed, less any padding after the last."""
    return decode_text(data).replace("\r\n", "\n").replace("\r", "\n").rstrip("\0\x1a")
