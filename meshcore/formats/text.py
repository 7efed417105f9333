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


def plain_lines(data: bytes) -> bytes:
    """Text as UTF-8 whose every line ends in a line feed, less any padding after the last."""
    if not data.isascii():
        # Files that were joined keep their byte-order marks, and pasted text has no-break spaces.
        text = decode_text(data).replace("\n\ufeff", "\n").replace("\ufeff", "\n")
        data = text.replace("\xa0", " ").encode()
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    data = data.rstrip(b"\0\x1a")
    return data if data.endswith(b"\n") else data + b"\n"


def decode_lines(data: bytes) -> str:
    return plain_lines(data).decode()
