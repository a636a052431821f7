import base64
import io
import json
import re

import pikepdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from peer_review.documents import limits, preparing
from peer_review.documents.archives import members, zipped
from peer_review.documents.bundle import Problem, read_bundle
from peer_review.documents.rendering import render
from tests.peer_review.documents.samples import made, photo

RUNS_OR_FETCHES = re.compile(r"<(script|iframe|style|link|object)|<[^>]* (src|style|on\w+)=|href=.javascript")


def only_part(name, data):
    (part,) = render(name, data).parts
    assert not RUNS_OR_FETCHES.search(part.html)
    return part


def changed_pdf(change, **saving):
    saved = io.BytesIO()
    with pikepdf.open(io.BytesIO(made("essay.pdf"))) as pdf:
        change(pdf)
        pdf.save(saved, **saving)
    return saved.getvalue()


def test_a_pdf_from_pdflatex_has_its_pages_and_its_words_in_order():
    bundle = render("Essay.PDF", made("essay.pdf"))
    assert len(bundle.pictures) == bundle.parts[0].html.count("data-page=") == 2
    assert "an efficient and uncontroversial remedy, and the café would gain a terrace." in bundle.parts[0].text
    # The margin is 18 mm of 148.
    assert 'data-box="12.16 ' in bundle.parts[0].html


@pytest.mark.parametrize("name", ["report.pdf", "report.docx"])
def test_a_document_from_libreoffice_is_shown_whole_and_inert(name):
    text = only_part(name, made(name)).text
    for words in ("on the bridge for three mornings", "412", "It rained on Tuesday.", "<script>alert(1)</script>"):
        assert words in text


def test_word_keeps_its_structure_and_says_when_a_chart_is_left_out():
    bundle, parts = render("a.docx", made("report.docx")), dict(members(made("report.docx")))
    assert all(html in bundle.parts[0].html for html in ("<h3>Counting bicycles</h3>", "<table>", 'alt="A blue bar"'))
    assert not bundle.problem
    assert "Check the dates." in read_bundle(io.BytesIO(bundle.packed())).unshown_text
    chart = b'<c:chart xmlns:c="http://schemas.openxmlformats.org/drawingml/2006/chart" /></w:p>'
    parts["word/document.xml"] = parts["word/document.xml"].replace(b"</w:p>", chart, 1)
    assert render("a.docx", zipped(parts.items())).problem == Problem.INCOMPLETE


def test_words_equations_are_shown_in_place():
    html = only_part("a.docx", made("equations.docx")).html.replace("<mrow>", "").replace("</mrow>", "")
    assert not render("a.docx", made("equations.docx")).problem
    for shown in (
        "The roots are <math><mi>x</mi><mo>=</mo><mfrac>",
        "<mroot><msup><mi>b</mi><mn>2</mn></msup>",
        "</mfrac></math> in all.",
        '<math display="block"><munderover><mo>∑</mo><mi>i</mi><mo>=</mo><mn>1</mn><mi>n</mi></munderover>',
        "<mo>&lt;</mo>",
        "<mtable><mtr><mtd><mn>1</mn></mtd><mtd><mn>2</mn></mtd></mtr>",
        "<mtext>&lt;script&gt;</mtext>",
    ):
        assert shown in html


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_code_has_numbered_highlighted_lines_however_it_was_saved(encoding):
    code = '\ndef greet():\n    """Olá,\n    <b>café</b>"""\n'
    part = only_part("greet.py", code.replace("\n", "\r\n").encode(encoding))
    assert part.text == code
    assert re.findall(r'data-line="(\d)"', part.html) == list("1234")
    assert '<span class="k">def</span>' in part.html


@settings(derandomize=True, max_examples=30, deadline=None)
@given(
    st.sampled_from(["a.md", "a.txt", "a.html"]),
    st.lists(st.sampled_from(["<script>", "<img src=x onerror=y>", "![a](http://a.invalid/b)", "`", "$", "\n", '"'])),
)
def test_no_text_becomes_anything_that_runs_or_fetches(name, pieces):
    assert "Start" in only_part(name, f"Start {''.join(pieces)}".encode()).text


def test_a_notebook_shows_its_cells_and_their_output():
    outputs = [
        {"output_type": "stream", "text": ["\x1b[31m42\x1b[0m\n"]},
        {"data": {"image/jpeg": base64.b64encode(photo()).decode()}},
        {"data": {"text/html": ["<script>a()</script><table><tr><td onclick=b()>7</td></tr></table><img src=c>"]}},
    ]
    cells = [
        {"cell_type": "markdown", "source": ["# Area\n", "$r^2$"]},
        {"cell_type": "code", "source": "print(42)", "outputs": outputs},
    ]
    html = only_part("a.ipynb", json.dumps({"cells": cells}).encode()).html
    assert all(each in html for each in ("<h3>Area", "<msup>", 'data-line="1"', ">42\n<", "data-picture", "<td>7"))


def test_a_zip_shows_what_it_can_and_lists_the_rest():
    files = {"src/main.c": b"int x;", "README.md": b"Read me", "a.out": b"\0", "bad.pdf": b"?", "__MACOSX/._x": b""}
    shown = [(part.name, part.kind) for part in render("a.zip", zipped(files.items())).parts]
    assert shown == [("a.out", ""), ("bad.pdf", ""), ("README.md", "markup"), ("src/main.c", "code")]


@pytest.mark.parametrize(
    ("name", "make", "problem"),
    [
        ("a.pdf", lambda: made("essay.pdf")[:300], Problem.DAMAGED),
        ("a.pdf", lambda: changed_pdf(id, encryption=pikepdf.Encryption(user="a", owner="b")), Problem.PASSWORD),
        ("a.pdf", lambda: changed_pdf(lambda pdf: [pdf.add_blank_page() for _ in range(149)]), Problem.TOO_LONG),
        ("a.py", lambda: b"\n" * (limits.MAX_LINES + 1), Problem.TOO_LONG),
        ("a.py", lambda: bytes(range(256)) + b"\0", Problem.DAMAGED),
        ("a.odt", lambda: made("report.odt"), Problem.KIND),
    ],
)
def test_a_file_that_cannot_be_shown_says_why(name, make, problem):
    bundle = render(name, make())
    assert (bundle.parts, bundle.problem) == ([], problem)


@pytest.mark.parametrize(("limit", "value"), [("SECONDS", 0.01), ("MEMORY", 20 * limits.MEGABYTE)])
def test_the_process_is_held_to_its_limits(monkeypatch, limit, value):
    monkeypatch.setattr(limits, limit, value)
    assert read_bundle(io.BytesIO(preparing.packed_bundle("a.pdf", made("essay.pdf")))).problem == Problem.DAMAGED
