"""What the command understands of a file, and the advice that it gives."""

import csv
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from consensus_grading.cli import main
from tests.support import real_data


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(line, **files):
    for name, text in files.items():
        Path(f"{name}.csv").write_text(text.replace("|", "\n"))
    return CliRunner().invoke(main, shlex.split(line))


def means(done):
    assert done.exit_code == 0, done.stderr
    return {row["submission"]: round(float(row["mean"]), 2) for row in csv.DictReader(done.stdout.splitlines())}


def advised(done):
    assert done.exit_code == 1
    return [line.removeprefix("  consensus-grading ") for line in done.stderr.splitlines() if line.startswith("  ")]


def test_advice_is_a_whole_command_that_works():
    text = "work,judge,Skill,Who's $table|a,x,8,3|a,y,6,3|b,x,5,7|b,y,3,7"
    left_out, added = advised(run("grade r.csv --scale 0 10 --method mean", r=text))
    assert left_out.startswith("grade r.csv --scale 0 10 --method mean --ignore ")
    assert (means(run(left_out)), means(run(added))) == ({"a": 7, "b": 4}, {"a": 10, "b": 11})


def test_an_answer_that_would_fail_is_not_printed():
    assert len(advised(run("grade r.csv --scale 0 10", r="work,judge,Skill,Length|a,x,8,300|a,y,6,120"))) == 1


def test_the_command_says_what_it_understood():
    done = run("grade r.csv --scale 0 5 --weight B 2", r="team,judge,A,B|Owls,x,4,3|Owls,y,5,3|Elks,x,1,2|Elks,y,1,1")
    assert done.stderr.splitlines()[0] == (
        '2 teams, rated by 2 people on 2 criteria, out of 15. For example, "Owls" has 2 reviews, '
        'with a plain mean of "A" 4.5 + "B" 3 × 2 = 10.5.'
    )


def test_a_gap_holds_the_work_until_a_blank_has_a_meaning():
    done = run("grade r.csv --scale 0 10 --out report", r="work,judge,A,B|a,x,9,|a,y,9,|b,x,8,2|b,y,9,3")
    assert means(done) == {"b": 11}
    assert 'nobody scored "B": "a"' in done.stderr
    assert means(run("grade r.csv --scale 0 10 --blank zero"))["a"] == 9
    assert means(run("grade r.csv --scale 0 10 --blank skip"))["a"] == 18


def test_staff_mark_some_criteria():
    files = {"r": "author,judge,score|a,x,7|a,y,7|b,x,9|b,y,9", "s": "author,Code,Report|a,9,8|b,3,4"}
    [command] = advised(run("grade r.csv --scale 0 10 --staff s.csv", **files))
    assert means(run(f"{command} --out report")) == {"a": 24, "b": 16}
    assert means(run("grade r.csv --scale 0 10 --staff s.csv --staff-marks Code", s="author,Code|a,9")) == {"a": 16}
    assert 'nobody scored "Code"' in run("grade r.csv --scale 0 10 --staff-marks Code").stderr


CASES = {
    "form-own-student-id.csv --scale 1 10": {"1": 16.33, "2": 9, "3": 13},
    "question-number.csv --scale 1 5": {"t1": 12, "t2": 6},
    "id-column.csv --scale 1 10": {"Owls": 16, "Elks": 14, "Yaks": 12},
    "maxima-in-headings.csv --scale 0 30": {"Ben": 30, "Ada": 21},
    "item-is-criterion.csv --scale 1 4": dict(zip("123456", [8, 6, 4, 2, 6, 4], strict=True)),
    "no-heading-row.csv --scale 0 4 --column submission=1 --column rater=2": {"1": 2, "2": 3, "3": 1.5},
    "no-rater-ids.csv --scale 1 5": {"e1": 8, "e2": 5},
    "column-per-teammate.csv --scale 0 10": {"Ada": 8, "Ben": 3, "Cyd": 7},
    "no-response.csv --scale 1 5": {"ben": 4, "ada": 3},
    "group-and-evaluatee.csv --scale 0 5": {"Ada Moss": 10, "Ben Moss": 8, "Cyd Moss": 6},
    "four-digit-self-rating.csv --scale 0 10": {"1001": 4, "1002": 6, "1003": 7},
    "blank-criterion.csv --scale 0 10": {"tried": 15},
}


@pytest.mark.parametrize("case", CASES)
def test_files_in_the_shape_of_public_ones(case):
    assert means(run(f"grade {shlex.quote(str(real_data('../cases')))}/{case}")) == CASES[case]
