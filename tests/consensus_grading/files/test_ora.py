import csv
import io

import pytest

from consensus_grading import Scale
from consensus_grading.errors import InputError
from consensus_grading.files import read_ratings, read_staff

FIVE = Scale(0, 5)


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode()


def details(number, kind, scorer, feedback=""):
    text = f"Assessment #{number}\n-- scored_at: 2026-03-04 10:15:02+00:00\n-- type: {kind}\n"
    text += "-- used to calculate peer grade: False\n" * (kind == "PE")
    return text + f"-- scorer_id: {scorer}\n" + (f"-- overall_feedback: {feedback}\n" if feedback else "")


def scores(number, argument, style, feedback="", remark=""):
    """Remarks and Extra take feedback only, so nothing ends their line."""
    text = f"Assessment #{number}\n-- Part 1: Argument: Level: {argument} (of 5) ({argument})\n"
    text += f"-- feedback: {feedback}\n" if feedback else ""
    return text + "-- Remarks" + (f"-- feedback: {remark}\n" if remark else "") + f"-- Style: Fair ({style})\n-- Extra"


def course_report(*rows):
    head = ["Submission ID", "Location", "Problem Name", "Item ID", "Anonymized Student ID", "Response"]
    lines = [
        [f"sub{n}", f"block@{place}", "Essay", n, f"u{n}", "x" * 140_000, *cells]
        for n, (place, *cells) in enumerate(rows)
    ]
    return as_csv([[*head, "Assessment Details", "Assessment Scores"], *lines])


def test_the_course_report():
    report = course_report(
        (
            "a",
            details(1, "PE", "u1", "Clear.\nAssessment #9") + details(2, "SE", "u0") + details(3, "ST", "t"),
            scores(1, 4, 2, "Two\nlines (3)", "Nice (1)") + scores(2, 5, 5) + scores(3, 3, 1),
        ),
        ("a", "", ""),
        ("b", details(4, "PE", "u0") + details(5, "PE", "u1"), scores(4, 0, 1) + scores(5, 1, 1)),
    )
    table = read_ratings(report, FIVE).table
    assert table.select("assignment", "author", "rater", "criterion", "score", "comment").rows()[:6] == [
        ("Essay (a)", "u0", "u1", "Part 1: Argument: Level", 4, "Two\nlines (3)"),
        ("Essay (a)", "u0", "u1", "Style", 2, None),
        ("Essay (a)", "u0", "u1", "", None, "Clear.\nAssessment #9\n\nNice (1)"),
        ("Essay (a)", "u0", "u0", "Part 1: Argument: Level", 5, None),
        ("Essay (a)", "u0", "u0", "Style", 5, None),
        ("Essay (b)", "u2", "u0", "Part 1: Argument: Level", 0, None),
    ]
    assert read_staff(report, FIVE).table.select("submission", "score").rows() == [("sub0", 3), ("sub0", 1)]


@pytest.mark.parametrize("feedback", ["Hm\n-- Style: Poor (0)", "Hm\nAssessment #2\n-- Style: Poor (0)"])
def test_feedback_that_imitates_scores_is_reported(feedback):
    honest = ("a", details(3, "PE", "u0") + details(4, "PE", "u2"), scores(3, 1, 1) + scores(4, 2, 2))
    forged = ("a", details(1, "PE", "u0") + details(2, "PE", "u2"), scores(1, 4, 2, feedback) + scores(2, 5, 5))
    with pytest.raises(InputError, match="Row 3: the scores cannot be told apart"):
        read_ratings(course_report(honest, forged), FIVE)


ENGLISH = (
    "Item ID,Submission ID,Anonymized Student ID,Assessment ID,Assessment Scored Date,Assessment Scored Time,"
    "Assessment Type,Anonymous Scorer Id,Criterion 1: Ideas,Points 1,Median Score 1,Feedback 1,"
    "Criterion 2: Remarks,Points 2,Median Score 2,Feedback 2,Overall Feedback"
)
TRANSLATED = "a,b,c,d,e,f,g,h,Critério 1: Ideas,Pontos 1,Mediana 1,Retorno 1,Critério 2: Remarks,P 2,M 2,R 2,Geral"


@pytest.mark.parametrize("headings", [ENGLISH, TRANSLATED])
def test_the_problem_report(headings):
    text = (
        f"username,title,{headings}\n"
        "ada,Essay,block,s1,u1,1,d,t,PE,u2,Poor,0,2,Thin,,0,,Sorry,Overall\n"
        "ada,Essay,block,s1,u1,2,d,t,ST,t9,Good,4,2,,,0,,,\n"
        "bo,Essay,block,s2,u2,,,,,,,,,,,,,,\n"
    )
    assert read_ratings(text.encode(), FIVE).table.rows() == [
        ("Essay", "s1", "bo", "Ideas", "ada", "Thin\n\nSorry\n\nOverall", 0, 2)
    ]


def test_a_deleted_column_is_not_replaced_by_its_neighbour():
    text = ENGLISH.replace("Points 1,", "") + "\nblock,s1,u1,1,d,t,PE,u2,Poor,2,Thin,,0,,Sorry,Overall"
    with pytest.raises(InputError, match='no column "Points 1"'):
        read_ratings(text.encode(), FIVE)


def test_a_column_of_state_codes_does_not_make_a_report():
    text = "submission,rater,State,Question 1: Ideas,Question 2: Style\na,x,PE,4,3"
    assert read_ratings(text.encode(), FIVE).table["score"].to_list() == [4, 3]
