"""Word processors write their user's name, and often the file's, into a document. Reviewers get neither."""

import io
import re
import zipfile
import zlib
from collections.abc import Callable
from itertools import islice

# Past this a document is served as it is: it is more likely a zip bomb than an essay.
LARGEST_UNPACKED = 200 * 1024 * 1024
MAX_PARTS = 5000
BLANK_PARTS = {
    "docProps/core.xml": b'<coreProperties xmlns="http://schemas.openxmlformats.org/package/2006/metadata/core-properties"/>',
    "meta.xml": b'<document-meta xmlns="urn:oasis:names:tc:opendocument:xmlns:office:1.0"/>',
}
# How many places in a PDF are looked at, and how far each may reach.
MAX_PLACES, REACH = 10, 8000
PDF_INFO = re.compile(rb"/Info\s+(\d{1,9})\s+(\d{1,5})\s+R")
PDF_VALUE = re.compile(rb"/(?:Author|Title)\s*(\((?:\\.|[^\\()]|\([^\\()]*\))*\)|<[0-9A-Fa-f\s]*>)", re.DOTALL)
XMP_START = re.compile(rb"<(dc:creator|dc:title|pdf:Author)>")


def _blank_pdf(content: bytes) -> bytes:
    """Overwrites in place, so that every offset in the file stays true. Compressed properties are out of reach."""
    blanked = bytearray(content)
    for number, generation in {found.groups() for found in islice(PDF_INFO.finditer(content), MAX_PLACES)}:
        heading = re.compile(rb"[\r\n ]%s\s+%s\s+obj" % (number, generation))
        for start in (found.end() for found in islice(heading.finditer(content), MAX_PLACES)):
            for value in PDF_VALUE.finditer(content, start, content.find(b"endobj", start, start + REACH)):
                blanked[value.start(1) : value.end(1)] = b"()".ljust(len(value[1]))
    for tag in islice(XMP_START.finditer(content), MAX_PLACES):
        closing = b"</%s>" % tag[1]
        if (end := content.find(closing, tag.end(), tag.end() + REACH)) > 0:
            blanked[tag.start() : end + len(closing)] = b" " * (end + len(closing) - tag.start())
    return bytes(blanked)


def _blank_office(content: bytes) -> bytes:
    packed = io.BytesIO()
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(packed, "w") as target:
            parts = source.infolist()
            usual = all(part.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for part in parts)
            if not usual or len(parts) > MAX_PARTS or sum(part.file_size for part in parts) > LARGEST_UNPACKED:
                return content
            for part in parts:
                with source.open(part) as stored:
                    kept = BLANK_PARTS.get(part.filename) or stored.read(part.file_size)
                target.writestr(part.filename, kept, part.compress_type, compresslevel=1)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
        # Broken or encrypted. The reviewer finds that out on opening it, and can report it.
        return content
    return packed.getvalue()


BLANKERS: dict[str, Callable[[bytes], bytes]] = {
    ".pdf": _blank_pdf,
    **dict.fromkeys((".docx", ".xlsx", ".pptx", ".odt", ".ods", ".odp"), _blank_office),
}
