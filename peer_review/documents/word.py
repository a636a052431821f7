"""A Word document as HTML: its headings, lists, tables, footnotes, equations and pictures, without its layout."""

import io
import re
import secrets
from typing import Any

import mammoth
from lxml import etree

from peer_review.documents import limits
from peer_review.documents.archives import members, zipped
from peer_review.documents.bundle import Bundle, Problem
from peer_review.documents.equations import M, W, mathml
from peer_review.documents.foreign_html import cleaned
from peer_review.documents.pictures import add_picture

STYLES = "p[style-name='Title'] => h1:fresh\np[style-name='Quote'] => blockquote > p:fresh\nu => u"
NOT_CONVERTED = re.compile(rb"<(c:chart|dgm:relIds|w:object)[ >]")


class Equations:
    """The converter drops them, so each passes through it as a word that no document holds."""

    def __init__(self) -> None:
        self._word, self.found = secrets.token_hex(16), list[str]()

    def set_aside(self, part: bytes) -> bytes:
        root = etree.fromstring(part, etree.XMLParser(resolve_entities=False, huge_tree=True))
        for equation in list(root.iter(f"{M}oMath")):
            self.found.append(mathml(equation))
            equation.clear()
            equation.tag = f"{W}r"
            etree.SubElement(equation, f"{W}t").text = f"{self._word}{len(self.found) - 1};"
        etree.strip_tags(root, f"{M}oMathPara")
        return bytes(etree.tostring(root))

    def put_back(self, html: str) -> str:
        """Into the text only, and never into a tag."""
        tag_or_word = rf"""<(?:"[^"]*"|[^">])*>|{self._word}(\d+);"""
        return re.sub(tag_or_word, lambda found: self.found[int(found[1])] if found[1] else found[0], html)


def word_html(bundle: Bundle, data: bytes) -> str:
    parts, equations = dict(members(data)), Equations()
    for path, content in parts.items():
        if path.startswith(("word/document", "word/footnotes", "word/endnotes")) and b"oMath" in content:
            parts[path] = equations.set_aside(content)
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
        io.BytesIO(zipped(parts.items()) if equations.found else data),
        style_map=STYLES,
        convert_image=set_aside,
        include_embedded_style_map=False,
        external_file_access=False,
    )
    html = equations.put_back(cleaned(converted.value))
    return re.sub(r"<var>(\d+)</var>", lambda found: pictures[int(found[1])], html)
