"""A Word document as HTML: its headings, lists, tables, footnotes and pictures, without its layout."""

import io
import re
from typing import Any

import mammoth

from peer_review.documents import limits
from peer_review.documents.archives import members
from peer_review.documents.bundle import Bundle, Problem
from peer_review.documents.foreign_html import cleaned
from peer_review.documents.pictures import add_picture

STYLES = "p[style-name='Title'] => h1:fresh\np[style-name='Quote'] => blockquote > p:fresh\nu => u"
NOT_CONVERTED = re.compile(rb"<(m:oMath|c:chart|dgm:relIds|w:object)[ >]")


def word_html(bundle: Bundle, data: bytes) -> str:
    for path, content in members(data):
        if path.startswith("word/document") and NOT_CONVERTED.search(content):
            bundle.problem = Problem.INCOMPLETE
        elif path.startswith(("word/header", "word/footer", "word/comments")):
            words = re.sub(rb"<[^>]*>", b"", re.sub(rb"</w:p>|<w:tab/>", b" ", content)).decode(errors="replace")
            bundle.unshown_text = (bundle.unshown_text + words)[: limits.MEGABYTE]
    pictures: list[str] = []

    def set_aside(image: Any) -> list[Any]:
        try:
            with image.open() as content:
                pictures.append(add_picture(bundle, content.read(), image.alt_text or ""))
        except (OSError, mammoth.docx.files.InvalidFileReferenceError):
            # A drawing in one of Windows' own formats, or a link to a picture elsewhere.
            bundle.problem = Problem.INCOMPLETE
            return []
        return [mammoth.html.element("var", {}, [mammoth.html.text(str(len(pictures) - 1))])]

    converted = mammoth.convert_to_html(
        io.BytesIO(data),
        style_map=STYLES,
        convert_image=set_aside,
        include_embedded_style_map=False,
        external_file_access=False,
    )
    return re.sub(r"<var>(\d+)</var>", lambda found: pictures[int(found[1])], cleaned(converted.value))
