import csv
import io
import subprocess
import sys
import zipfile

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from consensus_grading import Scale
from consensus_grading.errors import InputError
from consensus_grading.files import ReadOptions, read_ratings
from consensus_grading.files.sheet import open_sheet

CLEAN = 'submission,rater,score,comment\n007,NA,7.5,"Não é, 5 €"\n007,bea,0,\ns2,bea,10,ok\n'
EXPECTED = [("007", "NA", 7.5, "Não é, 5 €"), ("007", "bea", 0, None), ("s2", "bea", 10, "ok")]
ROWS = [["submission", "rater", "score", "comment"], *map(list, EXPECTED)]


def read(data, **options):
    data = data.encode() if isinstance(data, str) else data
    table = read_ratings(data, Scale(0, 10), ReadOptions(**options)).table
    return table.select("submission", "rater", "score", "comment").rows()


def xlsx(sheets, change=lambda sheet: None):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for line, row in enumerate(rows):
                sheet.write_row(line, 0, row)
        change(sheet)
    return file.getvalue()


def ods(rows, more=""):
    def cell(value):
        if isinstance(value, int | float):
            return f'<table:table-cell office:value-type="float" office:value="{value}"/>'
        return f'<table:table-cell office:value-type="string"><text:p>{value or ""}</text:p></table:table-cell>'

    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows) + more
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml",
            '<office:document-content><office:body><office:spreadsheet><table:table table:name="One">'
            f"{body}</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    return file.getvalue()


# LibreOffice ends a sheet like this once a whole column has been formatted.
EMPTY_ROWS = (
    '<table:table-row table:number-rows-repeated="1048570">'
    '<table:table-cell table:number-columns-repeated="1024"/></table:table-row>'
)
SAVED_AS = {
    "clean": CLEAN,
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "Windows Western": CLEAN.encode("cp1252"),
    "Unicode text": CLEAN.replace(",", "\t").replace("é\t", "é,").replace("\n", "\r\n").encode("utf-16"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "semicolons": "sep=;\nEssay ID;Reviewer;Score (0-10);Feedback\n007;NA;7,5;Não é, 5 €\n007;bea;0;\ns2;bea;10;ok",
    "title and gaps": "Essay 1\nAssignment:,One\n\n" + CLEAN.replace("\ns2", "\n  \n,,,\ns2") + ",,,\n\n",
    "typed by hand": 'Submission, Rater, Score, Comment\n007, NA, 7.5, "Não é, 5 €" \n007, bea, 0\ns2, bea, 10, ok,\n',
    "separate accents": CLEAN.replace("ã", "a\u0303").replace("5 €", "5\xa0€"),
    "totals": CLEAN + "Total,,17.5,\nAverage,,5.83,\n",
    "pasted together": CLEAN.replace("s2", "submission,rater,score,comment\ns2"),
    "xlsx": xlsx({"Read me": [["About"], ["Ratings are on the next sheet"]], "Data": [["Title"], [], *ROWS]}),
    "ods": ods(ROWS, EMPTY_ROWS),
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_a_file_reads_alike_however_it_was_saved(name):
    assert read(SAVED_AS[name]) == EXPECTED


def test_another_encoding_can_be_named():
    assert read("submission,rater,score\nЭссе,Иван,5".encode("cp1251"), encoding="cp1251") == [
        ("Эссе", "Иван", 5, None)
    ]
    with pytest.raises(InputError, match="encoding"):
        read(CLEAN, encoding="no such thing")


def test_utf_8_can_be_named_as_for_a_byte_order_mark():
    assert read(CLEAN.encode("utf-8-sig"), encoding="utf-8-sig") == EXPECTED


def test_the_headings_decide_the_separator():
    text = "Notas, turma A, 2026, final\nTrabalho;Avaliador;Nota\nSilva, Ana;Souza, Bia;7,5\nLima, Caio;Reis, Dora;8,5"
    assert read(text)[0] == ("Silva, Ana", "Souza, Bia", 7.5, None)
    assert len(read('submission,rater,score,comment\na,b,1,"x\n' + "one; two\n" * 9 + '"')) == 1


@pytest.mark.parametrize(
    ("text", "first"),
    [("Assignment:,Essay\n\nrater,a,b\nx,1,2\ny,3,4", "rater"), ("My class\nEmail\na@x.edu", "Email")],
)
def test_a_title_is_not_taken_for_the_headings(text, first):
    assert next(iter(open_sheet(text.encode()).columns)) == first


def test_rows_are_numbered_as_a_spreadsheet_shows_them():
    text = 'Title\n\nsubmission,rater,score,comment\na,b,1,"two\nlines"\n\nc,d,2,x\n'
    assert (
        list(open_sheet(text.encode()).rows) == list(open_sheet(text.replace(",x", ',5" disk').encode()).rows) == [4, 6]
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("submission,rater,score\na,b,7\nc,d,7,5\n", "Row 3: there are more cells than headings"),
        ("submission,rater,score\n" + "a,b,7\n" * 99 + "c,d,7,5\n", "Row 101: there are more cells"),
        ('submission,rater,score,comment\na,b,7,"open\nc,d,5,ok\n', "Row 2: a cell starts with a quotation mark"),
        ("submission,rater,score,score\na,b,7,8\n", 'Several columns could be "score"'),
        ("", "empty"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"%PDF-1.7\n\x81\x8d\xff", "not CSV"),
    ],
)
def test_a_broken_file_names_its_cause(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_several_sheets_of_ratings_need_a_choice():
    book = xlsx({"Week 1": ROWS, "Week 2": ROWS[:2]})
    with pytest.raises(InputError, match='"Week 1", "Week 2"'):
        read(book)
    assert read(book, sheet="week 2") == EXPECTED[:1]


def test_spreadsheet_cells_keep_their_meaning():
    rows = [ROWS[0], [12, 7700123, 0.1 + 0.2], [None, 2, 5]]
    merged = xlsx({"One": rows}, lambda sheet: sheet.merge_range(1, 0, 2, 0, 12))
    assert read(merged) == [("12", "7700123", 0.3, None), ("12", "2", 5, None)]
    with pytest.raises(InputError, match=r"Row 2.*#DIV/0!"):
        read(xlsx({"One": ROWS}, lambda sheet: sheet.write_formula(1, 2, "=1/0", None, "#DIV/0!")))


def zip_bomb(size):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * 1000)
        archive.filelist[0].file_size = size
    return file.getvalue()


REPEATED = (
    '<table:table-row table:number-rows-repeated="1000000"><table:table-cell table:number-columns-repeated="16000" '
    'office:value-type="float" office:value="1"/></table:table-row>'
)
BOMBS = {
    "too large unpacked": zip_bomb(3 << 30),
    "compressed too well": zip_bomb(300 << 20),
    "far corner": xlsx({"One": ROWS}, lambda sheet: sheet.write(1_048_575, 16_383, 1)),
    "repeated row": ods(ROWS, REPEATED),
    "wide and empty": b"a," * 4000 + b"\n" * 200_000,
    "wide, late and typed": b'a,b "c"\n' + b"\n" * 200_000 + b"," * 4000,
}


@pytest.mark.skipif(sys.platform != "linux", reason="memory is capped on Linux only")
def test_small_files_that_would_fill_the_memory_are_refused(tmp_path):
    for name, content in BOMBS.items():
        (tmp_path / name).write_bytes(content)
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(5 << 30)
    script = """
import pathlib, sys
from consensus_grading.errors import InputError
from consensus_grading.files.sheet import open_sheet
for path in pathlib.Path(sys.argv[1]).iterdir():
    try:
        open_sheet(path)
    except InputError as error:
        print(error)
print(next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")))
"""
    done = subprocess.run([sys.executable, "-c", script, tmp_path], capture_output=True, text=True, check=True)
    *refusals, kilobytes = done.stdout.splitlines()
    assert len(refusals) == len(BOMBS) + 1
    assert all("more than" in line or "too large" in line for line in refusals), refusals
    assert int(kilobytes) < 300_000


@settings(derandomize=True, max_examples=40, deadline=None)
@given(
    st.lists(st.text('ab é€,;"\t\n|', max_size=8), min_size=1, max_size=5),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-16", "utf-8-sig"]),
)
def test_any_comment_survives_any_dialect(comments, separator, encoding):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(
        [ROWS[0], *(["s", n, 1, words] for n, words in enumerate(comments))]
    )
    assert [row[3] for row in read(text.getvalue().encode(encoding))] == [words.strip() or None for words in comments]


PIECES = [
    "submission",
    "rater",
    "score",
    "author",
    "Total",
    "*",
    "^a$",
    "row",
    "a",
    "1",
    ",",
    ",",
    ";",
    "\n",
    "\n",
    '"',
]


@settings(derandomize=True, max_examples=80, deadline=None)
@given(st.sampled_from(["", "submission,rater,", "rater,"]), st.lists(st.sampled_from(PIECES), max_size=25))
def test_nonsense_gets_a_message_or_a_table_on_the_scale(start, pieces):
    try:
        rows = read(start + "".join(pieces))
    except InputError as error:
        assert all(error.problems)
    else:
        assert all(row[0] and row[1] and 0 <= (row[2] or 0) <= 10 for row in rows)
