"""A PDF's pages as pictures. Over each lies its text, unseen, for selecting, searching and reading aloud.

Positions are in hundredths of the page's width. They are data attributes, since pages allow no inline style.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape

import pypdfium2 as pdfium

from peer_review.documents import limits
from peer_review.documents.bundle import Bundle, Problem, Unshowable
from peer_review.documents.pictures import add_drawn

WIDTH, TALLEST = 1400, 4000  # pixels
GRID = 100_000
# PDFium's mark for a hyphen at the end of a line.
LINE_END_HYPHEN = "\x02"
# TeX's first fonts draw an accent, and then its letter.
TEX_ACCENTS = dict(zip("´`ˆ˜¨¸", "\u0301\u0300\u0302\u0303\u0308\u0327", strict=True))


@dataclass
class Word:
    text: str
    left: float
    top: float
    right: float
    bottom: float

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def is_followed_by(self, word: "Word") -> bool:
        """On the same line, and not across the gap between columns."""
        shared = min(self.bottom, word.bottom) - max(self.top, word.top)
        return shared > min(self.height, word.height) / 2 and self.left < word.left < self.right + 3 * self.height


def pdf_html(bundle: Bundle, data: bytes) -> str:
    try:
        document = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        locked = error.err_code == pdfium.raw.FPDF_ERR_PASSWORD
        raise Unshowable(Problem.PASSWORD if locked else Problem.DAMAGED) from None
    if len(document) > limits.MAX_PAGES:
        raise Unshowable(Problem.TOO_LONG)
    return "".join(_page_html(bundle, page, number) for number, page in enumerate(document, 1))


def _page_html(bundle: Bundle, page: pdfium.PdfPage, number: int) -> str:
    width, height = page.get_size()
    picture = add_drawn(bundle, page.render(scale=min(WIDTH / width, TALLEST / height)).to_pil())
    lines: list[list[Word]] = []
    for word in _words(page):
        if lines and lines[-1][-1].is_followed_by(word):
            lines[-1].append(word)
        else:
            lines.append([word])
    page.close()
    return f'<div class="surface" data-page="{number}">{picture}<p>{"".join(map(_line_html, lines))}</p></div>'


def _words(page: pdfium.PdfPage) -> Iterator[Word]:
    text = page.get_textpage()
    width, height = page.get_size()
    # It allows for the page's rotation and cropping.
    converter = pdfium.PdfPosConv(page, (0, 0, GRID, round(GRID * height / width), 0))
    codes = (pdfium.raw.FPDFText_GetUnicode(text, index) for index in range(text.count_chars()))
    characters = "".join(chr(code) if code <= 0x10FFFF else " " for code in codes)
    for found in re.finditer(rf"[^\s{LINE_END_HYPHEN}]+{LINE_END_HYPHEN}?", characters):
        boxes = [text.get_charbox(index, loose=True) for index in (found.start(), found.end() - 1)]
        corners = [converter.to_bitmap(*corner) for box in boxes for corner in (box[:2], box[2:])]
        across, down = ([100 * value / GRID for value in axis] for axis in zip(*corners, strict=True))
        if word := _legible(found[0]):
            yield Word(word, min(across), min(down), max(across), max(down))


def _legible(word: str) -> str:
    word = word.replace(LINE_END_HYPHEN, "-").encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    word = re.sub(rf"([{''.join(TEX_ACCENTS)}])([a-zA-Zı])", _accented, word)
    return "".join(filter(str.isprintable, word))


def _accented(found: re.Match[str]) -> str:
    return unicodedata.normalize("NFC", found[2].replace("ı", "i") + TEX_ACCENTS[found[1]])


def _line_html(words: list[Word]) -> str:
    """A word has its own width, and then that of the gap after it."""
    ends = [*(word.left for word in words[1:]), words[-1].right + words[-1].height / 4]
    spans = "".join(
        f'<span data-width="{word.right - word.left:.2f} {end - word.right:.2f}">{escape(word.text)} </span>'
        for word, end in zip(words, ends, strict=True)
    )
    longest = max(words, key=lambda word: len(word.text))
    return f'<span data-box="{words[0].left:.2f} {longest.top:.2f} {longest.height:.2f}">{spans}</span>'
