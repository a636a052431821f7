import csv
import io
import re
import zipfile

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from python_calamine import load_workbook

from consensus_grading.errors import InputError
from consensus_grading.files import read_roster, write_csv
from consensus_grading.files.gradebooks import as_csv, gradebook
from consensus_grading.files.workbook import workbook

GRADES = pl.DataFrame(
    [("007", "ada", "ada@x.edu", "Ada Okafor", None, 17.25), ("008", "bo", "bo@x.edu", "Bo Li", None, None)],
    {**dict.fromkeys(["id", "username", "email", "name", "canvas_id"], pl.String), "grade": pl.Float64},
    orient="row",
)
EXPORTS = {
    "canvas": (
        b"Student,ID,SIS User ID,SIS Login ID,Section,Quiz (1),Essay (4821),Final Score\n,,,,,,Manual Posting,\n"
        b'    Points Possible,,,,,5.00,20.00,(read only)\n"Okafor, Ada",1042,007,ada,Lab A,3.00,,60\n'
        b'"Li, Bo",1043,008,bo,Lab A,4.00,EX,80\n"Student, Test",9,,f3a,Lab A,,,\n'
    ),
    "moodle": (
        b"First name,Last name,ID number,Email address,Assignment: Essay (Real),Course total (Real)\n"
        b"Ada,Okafor,007,Ada@x.edu,-,-\nBo,Li,008,bo@x.edu,3,3\n"
    ),
    "blackboard": (
        "Last Name\tFirst Name\tUsername\tStudent ID\tAvailability\tEssay [Total Pts: 100 Score] |90210\n"
        "Okafor\tAda\tada\t007\tYes\t\nLi\tBo\tbo\t008\tYes\t9\n"
    ).encode("utf-16"),
    "brightspace": (
        b"OrgDefinedId,Username,Essay Points Grade <Numeric MaxPoints:20 Weight:5>,End-of-Line Indicator\n"
        b"#007,#ada,,#\n#008,#bo,3,#\n"
    ),
}


def lines(platform, *arguments):
    return as_csv(platform, gradebook(platform, *arguments).table).decode("utf-8-sig").splitlines()


@pytest.mark.parametrize(
    ("platform", "expected"),
    {
        "canvas": [
            "Student,ID,SIS User ID,SIS Login ID,Section,Final-Grade",
            "Points Possible,,,,,20",
            "Ada Okafor,,007,ada,,17.25",
        ],
        "moodle": [
            "ID number,Username,Email address,Final Grade,Final Grade (out of 100)",
            "007,ada,ada@x.edu,17.25,86.25",
        ],
        "blackboard": ["Username,Final Grade", "ada,17.25"],
        "brightspace": ["OrgDefinedId,Username,Final Grade Points Grade,End-of-Line Indicator", "#007,#ada,17.25,#"],
    }.items(),
)
def test_a_new_gradebook_file(platform, expected):
    assert lines(platform, GRADES, "Final Grade", 20) == expected


@pytest.mark.parametrize(
    ("platform", "expected"),
    {
        "canvas": [
            "Student,ID,SIS User ID,SIS Login ID,Section,Essay (4821)",
            '"Okafor, Ada",1042,007,ada,Lab A,17.25',
        ],
        "moodle": ["ID number,Email address,Essay", "007,Ada@x.edu,17.25"],
        "blackboard": [
            "Last Name,First Name,Username,Student ID,Essay [Total Pts: 100 Score] |90210",
            "Okafor,Ada,ada,007,86.25",
        ],
        "brightspace": ["OrgDefinedId,Username,Essay Points Grade,End-of-Line Indicator", "#007,#ada,17.25,#"],
    }.items(),
)
def test_filling_in_the_platforms_own_export(platform, expected):
    assert lines(platform, GRADES, "essay", 20, EXPORTS[platform]) == expected


@pytest.mark.parametrize("platform", EXPORTS)
def test_an_export_may_be_reordered_or_in_capitals(platform):
    rows = csv.reader(
        io.StringIO(EXPORTS[platform].decode("utf-16" if platform == "blackboard" else "utf-8").replace("\t", ","))
    )
    changed = io.StringIO()
    csv.writer(changed).writerows([cell.upper() for cell in reversed(row)] for row in rows)
    expected = gradebook(platform, GRADES, "essay", 10, EXPORTS[platform]).table
    table = gradebook(platform, GRADES, "essay", 10, changed.getvalue().encode()).table
    assert table.columns[:2] == expected.columns[:2]
    assert table.row(0) == tuple(map(str.upper, expected.row(0)))


def test_moodle_in_portuguese_and_a_column_without_a_maximum():
    export = "Nome,Sobrenome,Endereço de email,Tarefa: Essay (Real)\nAda,Okafor,ada@x.edu,-".encode()
    book = gradebook("moodle", GRADES, "Essay", 20, export)
    assert book.table.rows() == [("ada@x.edu", "17.25")]
    assert "These grades are out of 20" in book.notes[0]
    assert read_roster(export).table["name"].to_list() == ["Ada Okafor"]


def test_moodle_in_german():
    export = "Vorname,Nachname,ID-Nummer,E-Mail-Adresse,Aufgabe: Essay (Punkte),Aufgabe: Essay (Feedback)"
    export = f"{export}\nAda,Okafor,007,ada@x.edu,-,".encode()
    assert gradebook("moodle", GRADES, "Essay", 20, export).table.rows() == [("007", "ada@x.edu", "17.25")]
    assert read_roster(export).table.select("id", "name").rows() == [("007", "Ada Okafor")]


def test_a_roster_loses_nobody_silently():
    roster = read_roster(b"id,name,email,papel\n-,Ada,a@x.edu,\n2,Bo,n/a,\n3,Di,d@x.edu,Monitor")
    assert roster.table.select("id", "email").rows() == [("a@x.edu", "a@x.edu"), ("2", None)]
    with pytest.raises(InputError, match="more than one person"):
        read_roster(b"id,name\n1,Ada\n1,Bo")


def test_doubt_about_the_column_or_the_student_stops_the_export():
    with pytest.raises(InputError, match=r'"Quiz \(1\)", "Essay \(4821\)"'):
        gradebook("canvas", GRADES, "Report", 20, EXPORTS["canvas"])
    with pytest.raises(InputError, match=r'exactly one row.*"007"'):
        gradebook("canvas", GRADES.with_columns(username=pl.lit("bo")), "Essay", 20, EXPORTS["canvas"])
    with pytest.raises(InputError, match="does not look like a gradebook from Brightspace"):
        gradebook("brightspace", GRADES, "Essay", 20, EXPORTS["canvas"])


@pytest.mark.parametrize("platform", EXPORTS)
def test_each_export_is_a_roster(platform):
    assert read_roster(EXPORTS[platform]).table["id"].to_list() == ["007", "008"]


def test_a_roster_leaves_out_staff_and_repeats():
    roster = read_roster(b"Name;E-mail;Role\nAda;ADA@x.edu;Student\nDi;di@x.edu;Teacher\nAda;ada@x.edu;\n")
    assert roster.table.select("id", "name").rows() == [("ada@x.edu", "Ada")]
    assert len(roster.notes) == 2


def test_a_roster_lists_all_its_problems():
    with pytest.raises(InputError) as caught:
        read_roster(b"id,name,email\n1,A,a@x.edu\n2,B,a@x.edu\n3,C,c(at)x\n,D,\n")
    assert [line.split(":")[0] for line in caught.value.problems] == ["Rows 2, 3", "Row 4", "Row 5"]


def written(table):
    file = io.BytesIO()
    write_csv(table, file)
    return file.getvalue().decode()


def test_plain_values_are_written_unchanged():
    table = pl.DataFrame(
        {"id": ["007", "-3", "a-b"], "bias": [-1.5, -0.0, float("nan")], "flags": [["a", "b"], [], []]}
    )
    assert written(table) == "id,bias,flags\n007,-1.5,a; b\n-3,0,\na-b,,\n"


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text('=+-@ \t\r\n",;1A(', min_size=1, max_size=7))
def test_no_cell_can_become_a_formula(text):
    content = written(pl.DataFrame({text: [text], "other": ["x"]}))
    for row in csv.reader(io.StringIO(content, newline="")):
        assert not re.match(r"\s*[=+\-@]|[\t\r]", row[0]) or re.fullmatch(r"[+-][\d,]*", row[0])
    # As a spreadsheet program reads it where the separator is a semicolon.
    for row in csv.reader(io.StringIO(content, newline=""), delimiter=";"):
        assert not [cell for cell in row if cell.startswith(("=", "@"))]


def test_a_workbook_keeps_odd_text_and_cuts_what_no_cell_can_hold():
    texts = ["a\x01b\x00", "_x0041_", " two\nlines ", "x" * 40_000, "😀" * 40_000]
    table = pl.DataFrame({"text": texts, "kept": True, "notes": [["a", "b"]] * 5, "none": None})
    book = load_workbook(io.BytesIO(workbook({"A/B": table, "Empty": table.clear()})))
    rows, empty = (book.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in ("A B", "Empty"))
    assert rows[1:] == [[text[:32_767], "true", "a; b", ""] for text in texts]
    assert empty == [table.columns]


def test_a_workbook_holds_text_as_text():
    ids = ["=1+1", "007", "https://example.org", "{=A1}", "<r><t>a</t></r>"]
    content = workbook({"Grades": pl.DataFrame({"=id": ids, "grade": [1.5, None, float("inf"), 0, -1]})})
    rows = load_workbook(io.BytesIO(content)).get_sheet_by_name("Grades", load_merged_cells=False).to_python()
    assert [tuple(row) for row in rows] == [
        ("=id", "grade"),
        *zip(ids, [1.5, "", "", 0, -1], strict=True),
    ]
    assert not re.search(b"<f[ >]|hyperlink", zipfile.ZipFile(io.BytesIO(content)).read("xl/worksheets/sheet1.xml"))
