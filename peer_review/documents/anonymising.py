"""Programs write their user's name, and often the file's, into what they save. Reviewers get a copy without them."""

import io
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from peer_review.documents.archives import members, zipped
from peer_review.documents.kinds import OFFICE, PICTURES, RECORDINGS, ending_of, is_text
from peer_review.documents.names import gives_away, without_user_names

# pdfTeX records the path and the properties of each figure that it includes.
PDF_KEYS = ("/Metadata", "/PieceInfo", "/PTEX.FileName", "/PTEX.InfoDict")
OFFICE_PROPERTIES = ("docProps/core.xml", "docProps/app.xml", "docProps/custom.xml", "meta.xml")
# By an element's name, without its namespace: the attributes that name someone.
NAMING_ATTRIBUTES = {
    "author": ("name", "userId"),
    "cmAuthor": ("name",),
    "person": ("displayName", "userId"),
    "presenceInfo": ("userId",),
    "absPath": ("url",),
    "fileSharing": ("userName",),
    "header": ("userName",),
}
NAMING_ELEMENTS = ("author", "creator", "creator-initials", "sender-initials")
ORIENTATION = 0x0112
# What a notebook needs of its metadata to run.
NOTEBOOK_KEYS = ("kernelspec", "language_info", "tags")


def anonymise(name: str, data: bytes, identities: Sequence[str]) -> bytes:
    ending = ending_of(name)
    if ending == ".pdf":
        return _pdf(data)
    if ending in OFFICE:
        return zipped((path, _office_part(path, content)) for path, content in members(data))
    if ending == ".zip":
        return _archive(data, identities)
    if ending == ".ipynb":
        return _text(_notebook(data), identities)
    if is_text(name):
        return _text(data, identities)
    if ending in RECORDINGS:
        from peer_review.documents.recordings import without_tags

        return without_tags(data, ending)
    return _picture(data) if ending in PICTURES else data


def _text(data: bytes, identities: Sequence[str]) -> bytes:
    """Every other byte stays as it is, whatever the encoding."""
    return without_user_names(data.decode(errors="surrogateescape"), identities).encode(errors="surrogateescape")


def _pdf(data: bytes) -> bytes:
    """Saving anew also drops the earlier states that an edited file keeps."""
    import pikepdf

    with pikepdf.open(io.BytesIO(data)) as pdf:
        if "/Info" in pdf.trailer:
            del pdf.trailer["/Info"]
        holders: list[Any] = [each for each in pdf.objects if isinstance(each, pikepdf.Dictionary | pikepdf.Stream)]
        for holder in holders:
            for key in PDF_KEYS:
                if key in holder:
                    del holder[key]
        for page in pdf.pages:
            notes: Any = page.obj.get("/Annots")
            for note in notes if isinstance(notes, pikepdf.Array) else ():
                # /T is a comment's writer, but a form field's own name.
                if isinstance(note, pikepdf.Dictionary) and "/T" in note and note.get("/Subtype") != "/Widget":
                    del note["/T"]
        saved = io.BytesIO()
        pdf.save(saved, fix_metadata_version=False)
    return saved.getvalue()


def _office_part(path: str, content: bytes) -> bytes:
    from lxml import etree

    if not content or not path.endswith((".xml", ".rels")):
        return _member(path, content, ())
    root = etree.fromstring(content, etree.XMLParser(resolve_entities=False, huge_tree=True))
    if path in OFFICE_PROPERTIES:
        del root[:]
    for element in root.iter(etree.Element):
        tag = etree.QName(element).localname
        if tag in NAMING_ELEMENTS and element.text:
            element.text = "-"
        for attribute in element.attrib:
            if etree.QName(attribute).localname in ("author", "initials", *NAMING_ATTRIBUTES.get(tag, ())):
                element.set(attribute, "-")
            elif attribute in ("Target", "descr") and re.match(r"file:|[A-Z]:\\|/Users/", element.get(attribute)):
                # A template's or a picture's place in its owner's home folder.
                element.set(attribute, "-")
    return bytes(etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True))


def _notebook(data: bytes) -> bytes:
    """Colab writes into each cell the name of whoever ran it."""
    notebook = json.loads(data)
    for holder in (notebook, *notebook["cells"]):
        holder["metadata"] = {key: value for key, value in holder.get("metadata", {}).items() if key in NOTEBOOK_KEYS}
    return json.dumps(notebook, indent=1, ensure_ascii=False).encode(errors="replace")


def _picture(data: bytes) -> bytes:
    """A photograph tells who took it, and where. Only which way is up stays."""
    from PIL import Image

    from peer_review.documents.pictures import open_picture

    picture = open_picture(data)
    kept = Image.Exif()
    kept[ORIENTATION] = picture.getexif().get(ORIENTATION, 1)
    for key in ("comment", "xmp", "exif"):
        picture.info.pop(key, None)
    options: dict[str, dict[str, Any]] = {
        "JPEG": {"format": "JPEG", "quality": "keep"},
        "MPO": {"format": "JPEG", "quality": 95},
        "PNG": {"format": "PNG", "compress_level": 3},
    }
    saved = io.BytesIO()
    chosen = options.get(picture.format or "", {"format": picture.format, "save_all": True, "quality": 95})
    picture.save(saved, exif=kept, icc_profile=picture.info.get("icc_profile"), **chosen)
    return saved.getvalue()


def _member(path: str, content: bytes, identities: Sequence[str]) -> bytes:
    """One that cannot be opened stays as it is, and does not spoil the rest. Each parser has errors of its own."""
    with suppress(Exception):
        return anonymise(path, content, identities)
    return content


def _archive(data: bytes, identities: Sequence[str]) -> bytes:
    renamed: dict[str, str] = {}

    def neutral(step: str) -> str:
        if not gives_away(step, identities):
            return step
        return renamed.setdefault(step, f"renamed-{len(renamed) + 1}{ending_of(step)}")

    return zipped(
        ("/".join(map(neutral, path.split("/"))), _member(path, content, identities)) for path, content in members(data)
    )
