"""How long a worker takes to prepare a PDF for the reader, both processes included.

    python benchmarks/reader.py [FILE.pdf]

Without a file it repeats a page that pdfLaTeX made, 20 times.
"""

import io
import os
import sys
import time
from pathlib import Path

import pikepdf

from peer_review.documents import preparing
from peer_review.documents.bundle import read_bundle

SAMPLE = Path(__file__).parents[1] / "tests/peer_review/documents/files/essay.pdf"


def twenty_pages() -> bytes:
    saved = io.BytesIO()
    with pikepdf.open(SAMPLE) as source, pikepdf.new() as pdf:
        pdf.pages.extend([source.pages[0]] * 20)
        pdf.save(saved)
    return saved.getvalue()


if __name__ == "__main__":
    data = Path(sys.argv[1]).read_bytes() if sys.argv[1:] else twenty_pages()
    start = time.perf_counter()
    packed = preparing.packed_bundle("work.pdf", preparing.anonymous_copy("work.pdf", data, []) or data)
    wall, cpu = time.perf_counter() - start, os.times().children_user + os.times().children_system
    (part,) = read_bundle(io.BytesIO(packed)).parts
    size = f"{part.html.count('data-page=')} pages, {len(part.text.split())} words"
    print(f"{size}: {wall:.2f} s, {cpu:.2f} s of CPU, {len(packed) / 1e6:.1f} MB stored")
