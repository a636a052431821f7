"""The `gradebook` command, and through it the options that all commands share."""

import polars as pl
import pytest
from click.testing import CliRunner
from python_calamine import load_workbook

from consensus_grading.cli import main, output

RATINGS = "Work;By;Whose;Clarity;Style\nw1;c;a; Good;3\nw1;b;a;2;1\nw2;a;b;5;2\nw2;c;b;3;2\nw3;a;c;1;1\n"
COLUMNS = ["--column", "rater=By", "--column", "author=Whose", "--label", "good=4"]
OPTIONS = [*COLUMNS, "--scale", "0", "5", "--range", "style", "1", "3", "--weight", "Style", "2", "--method", "mean"]


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ratings.csv").write_text(RATINGS)
    return lambda *arguments: CliRunner().invoke(main, ["gradebook", "ratings.csv", *arguments])


def test_a_gradebook_leaves_out_work_with_too_few_ratings(run):
    done = run(*OPTIONS, "--for", "moodle", "--title", "Essay")
    assert [line.rpartition(",")[0] for line in done.stdout.splitlines()] == ["ID number,Essay", "a,7", "b,8"]
    assert 'fewer than 2 ratings and no staff grade: "w3"' in done.stderr


def test_staff_grades_and_a_roster(run, tmp_path):
    (tmp_path / "staff.csv").write_text("submission,score\nw3,10.5\n")
    (tmp_path / "roster.csv").write_text("id,username\nb,bo\nc,cy\n")
    done = run(*OPTIONS, "--for", "blackboard", "--staff", "staff.csv", "--roster", "roster.csv")
    assert done.stdout.splitlines()[1:] == ["bo,8", "cy,10.5"]
    assert 'not in the list of students: "a"' in done.stderr


def test_a_teams_grade_goes_to_its_members_on_the_roster(run, tmp_path):
    (tmp_path / "ratings.csv").write_text("team,judge,score\n1,x,4\n1,y,4\n2,x,2\n2,y,2")
    (tmp_path / "roster.csv").write_text("id,Group name\na,Team 1\nb,Team 2\nc,Team 01\nd,")
    done = run("--scale", "0", "5", "--for", "moodle", "--roster", "roster.csv", "--method", "mean")
    assert done.stdout.splitlines()[1:] == ["a,4,80", "b,2,40", "c,4,80"]


def test_an_input_is_never_overwritten(run, tmp_path):
    assert "would be overwritten" in run(*OPTIONS, "--for", "canvas", "--out", "ratings.csv").stderr
    assert (tmp_path / "ratings.csv").read_text() == RATINGS


def test_names_ignore_letter_case_between_files(run, tmp_path):
    (tmp_path / "ratings.csv").write_text("assignment,submission,rater,score\nEssay,Ada Okafor,x,1")
    (tmp_path / "staff.csv").write_text("submission,score\nADA OKAFOR,4")
    done = run("--scale", "0", "5", "--for", "Moodle", "--staff", "staff.csv", "--assignment", "essay")
    assert done.stdout == "ID number,Essay,Essay (out of 100)\nAda Okafor,4,80\n"


def test_notes_on_the_other_files_are_shown(run, tmp_path):
    (tmp_path / "staff.csv").write_text("submission,score\n")
    (tmp_path / "roster.csv").write_text("id,role\na,Student\nb,Tutor\n")
    done = run(*OPTIONS, "--for", "moodle", "--staff", "staff.csv", "--roster", "roster.csv")
    assert "staff.csv: there are no staff grades" in done.stderr
    assert "roster.csv: Row 3" in done.stderr


def test_a_full_disk_gets_a_message(run, monkeypatch):
    def fail(*arguments):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("consensus_grading.cli.gradebook.as_csv", fail)
    assert "No space left" in run(*OPTIONS, "--for", "canvas").stderr


def test_the_workbook(run, tmp_path):
    assert run(*OPTIONS, "--for", "workbook", "--out", "all.xlsx").exit_code == 0
    assert load_workbook(tmp_path / "all.xlsx").sheet_names == ["Grades", "Raters", "Flags"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (COLUMNS, "never guessed"),
        ([*COLUMNS, "--scale", "0", "4"], 'ratings.csv cannot be used.\nRow 4: the score "5" for "Clarity" is outside'),
        ([*COLUMNS, "--range", "Style", "1", "3"], '"Clarity" has no range'),
        ([*OPTIONS, "--column", "score=Clarity"], "no criteria"),
        ([*OPTIONS, "--weight", "Depth", "2"], 'no criterion "Depth"'),
        ([*OPTIONS, "--column", "marker=By"], "is not one of"),
        ([*OPTIONS, "--label", "Good"], "LABEL=POINTS"),
        ([*OPTIONS, "--assume", "anything"], "last-counts"),
    ],
)
def test_bad_input_is_explained(run, arguments, message):
    done = run(*arguments, "--for", "canvas")
    assert done.exit_code != 0
    assert message in done.stderr


def test_a_terminal_gets_a_table_without_markup_or_control_characters(capsys, monkeypatch):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    output.show(pl.DataFrame({"assignment": [""], "submission": ["[b]x\x1b[2J"], "grade": [7.126]}))
    shown = capsys.readouterr().out
    assert "[b]x [2J" in shown
    assert "7.13" in shown
    assert "assignment" not in shown
