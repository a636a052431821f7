import io
import zipfile

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from peer_review.domain.reviewing.file_metadata import BLANKERS

PDF = b"""%%PDF-1.7
13 0 obj
<</Title (A chapter's bookmark)>>
endobj
3 0 obj
<</Author %s/Title(Microsoft Word - Surname \\(final\\).docx)/Producer(A program)>>
endobj
<dc:creator><rdf:Seq><rdf:li>Surname</rdf:li></rdf:Seq></dc:creator>
trailer <</Info 3 0 R>>"""


@pytest.mark.parametrize("author", [b"(Surname)", b"(A (B) Surname)", b"<FEFF0053>"])
def test_a_pdf_loses_its_author_and_title_and_keeps_its_offsets(author):
    blanked = BLANKERS[".pdf"](PDF % author)
    assert b"Surname" not in blanked
    assert author not in blanked
    assert b"bookmark" in blanked
    assert len(blanked) == len(PDF % author)


def test_an_office_file_loses_its_author_and_still_opens():
    saved = io.BytesIO()
    with xlsxwriter.Workbook(saved) as book:
        book.set_properties({"author": "Surname"})
        book.add_worksheet().write_string(0, 0, "The work")
    blanked = io.BytesIO(BLANKERS[".xlsx"](saved.getvalue()))
    with zipfile.ZipFile(blanked) as parts:
        assert not [name for name in parts.namelist() if b"Surname" in parts.read(name)]
    blanked.seek(0)
    assert CalamineWorkbook.from_filelike(blanked).get_sheet_by_index(0, load_merged_cells=False).to_python() == [
        ["The work"]
    ]


@settings(derandomize=True, max_examples=50)
@given(st.binary(), st.sampled_from(sorted(BLANKERS)))
def test_a_file_that_is_not_what_its_name_says_is_served_as_it_is(content, ending):
    assert BLANKERS[ending](content) == content
