"""What the columns mean: what is certain is read, and the rest is asked about."""

import csv
import io
import random
from statistics import mean, median

import pytest

from consensus_grading import Criterion, Rubric, Scale
from consensus_grading.errors import InputError
from consensus_grading.files import ReadOptions, read_ratings, read_staff
from consensus_grading.files.questions import Unclear, tried_answers
from consensus_grading.files.summary import summary, worked_example

TEN = Scale(0, 10)


def read(text, *choices, scales=TEN):
    return read_ratings(text.replace("|", "\n").encode(), scales, ReadOptions().choosing(choices))


def means(found):
    """Each submission's plain mean, without ratings of one's own work."""
    scores = {}
    for row in found.table.drop_nulls("score").iter_rows(named=True):
        if row["rater"] != row["author"]:
            scores.setdefault(row["submission"], {}).setdefault(row["criterion"], []).append(row["score"])
    return {work: round(sum(map(mean, criteria.values())), 6) for work, criteria in scores.items()}


def ask(text, scales=TEN):
    """The question, and the means that each answer that works leads to."""
    with pytest.raises(Unclear) as caught:
        read(text, scales=scales)
    question = caught.value.question
    tried = tried_answers(question, lambda choices: summary(read(text, *choices, scales=scales)))
    return question.text, [means(read(text, *advice.answer.choices, scales=scales)) for advice in tried]


CERTAIN = {
    "the rater's own number beside the team that they assessed": (
        "Completion time,Email,StudentID,Group evaluated,Pace,Depth"
        "|t,a@x.edu,9001001,1,9,8|t,a@x.edu,9001001,2,5,4|t,b@x.edu,9001002,1,7,8|t,b@x.edu,9001002,2,5,6",
        {"1": 16, "2": 10},
    ),
    "a question's number": (
        "rater,team,Question #,value|x,a,1,5|x,a,2,3|y,a,1,5|y,a,2,1|x,b,1,2|x,b,2,2",
        {"a": 7, "b": 4},
    ),
    "a question's text": ("judge,entry,question,answer|x,a,Clear?,5|x,a,New?,3|y,a,Clear?,5|y,a,New?,1", {"a": 7}),
    "an item of the rubric": (
        "student,item,rater,score|s,1,x,4|s,2,x,3|t,1,y,2|t,2,y,1|u,1,x,1|u,2,x,1",
        {"s": 7, "t": 3, "u": 2},
    ),
    "an item that is the work": ("item,rater,score|i1,x,4|i1,y,2|i2,x,1", {"i1": 3, "i2": 1}),
    "an id among the criteria": (
        "work,judge,Skill,teamNo,Style|a,x,8,1,8|a,y,8,1,8|b,x,7,9,7|b,y,7,9,7",
        {"a": 16, "b": 14},
    ),
    "a teacher's mark": (
        "work,judge,Skill,Style,Teacher mark|a,x,8,6,9|a,y,6,8,9|b,x,5,4,3|b,y,3,4,3",
        {"a": 14, "b": 8},
    ),
    "a total by another name": ("work,judge,Skill,Style,Result|a,x,8,6,14|a,y,6,9,15", {"a": 14.5}),
    "a score that is the total": ("work,judge,Skill,Style,Score|a,x,8,6,14|a,y,6,9,15", {"a": 14.5}),
    "a person beside their group": (
        "Group,Evaluator,Peer,Effort|g,Ada,Ben,4|g,Ada,Cyd,2|g,Ben,Ada,9|g,Ben,Cyd,4",
        {"Ben": 4, "Cyd": 3, "Ada": 9},
    ),
    "classmates under an unknown heading": ("Team,Rater,Kollege,Score|g,Ada,Ben,4|g,Ben,Ada,9", {"Ben": 4, "Ada": 9}),
    "a column for each classmate": (
        "Your name,Effort [Ada],Effort [Ben],Skill [Ada],Skill [Ben]|Ada,10,3,10,4|Ben,8,10,1,10",
        {"Ben": 7, "Ada": 9},
    ),
    "a question for each classmate": (
        "Timestamp,Email Address,Ada Moss [Effort],Ada Moss [Skill],Ben Li [Effort],Ben Li [Skill]"
        "|t,ada.moss@x.edu,10,10,3,4|t,ben.li@x.edu,8,1,10,10",
        {"Ben Li": 7, "Ada Moss": 9},
    ),
    "a question for each team": (
        "Timestamp,Username,Team 1 - Pace,Team 1 - Depth,Team 2 - Pace,Team 2 - Depth"
        "|t,x@x.edu,1,2,3,4|t,y@x.edu,3,2,,",
        {"Team 1": 4, "Team 2": 7},
    ),
    "Qualtrics' three rows of headings": (
        'StartDate,Q1,Q2_1,Q2_2|Start Date,What is your name?,Effort - Ada,Effort - Ben|"{""ImportId"":1}",a,b,c'
        "|t,Ada,10,3|t,Ben,8,10",
        {"Ada": 8, "Ben": 3},
    ),
    "subtotals": (
        "work,judge,Ideas,Form,A,B,C,D|a,x,3,9,1,2,4,5|a,y,5,4,4,1,1,3|a,z,7,8,2,5,6,2"
        "|b,x,8,5,5,3,1,4|b,y,2,7,1,1,5,2|b,z,4,4,3,1,2,2",
        {"a": 12, "b": 10},
    ),
    "a criterion that is worth two others": (
        "work,judge,A (2),B (5),C (3),Total (10)|a,x,2,5,3,10|a,y,1,3,2,6",
        {"a": 8},
    ),
    "a sentence for each classmate": (
        "Timestamp,Email Address,Did Ada Moss help?,Did Ben Li help?,Did Cyd Orr help?"
        "|t,ada.moss@x.edu,10,3,7|t,ben.li@x.edu,8,10,5",
        {"Ada Moss": 8, "Ben Li": 3, "Cyd Orr": 6},
    ),
    "numbered raters beside a teacher": ("Student,Rater 1,Rater 2,Teacher|Ada,4,6,9|Ben,2,3,1", {"Ada": 5, "Ben": 2.5}),
    "a grid of first names": ("Your name,Ada,Ben|Ada,10,3|Ben,8,10", {"Ada": 8, "Ben": 3}),
    "a block for each team-mate": (
        "Timestamp,Your name,Teammate's name,Effort,Skill,Teammate's name,Effort,Skill,Anything else?"
        "|t,Ada,Ben,3,4,Cyd,5,5,|t,Ben,Ada,8,1,Ben,10,10,|t,Cyd,Ben,5,4,,,,",
        {"Ben": 8, "Cyd": 10, "Ada": 9},
    ),
    "numbered blocks": (
        "Your name,Member 1 name,Member 1 Q1,Member 1 Q2,Member 2 name,Member 2 Q1,Member 2 Q2"
        "|Ada,Ben,3,4,Cyd,5,5|Ben,Ada,8,1,Cyd,4,4",
        {"Ben": 7, "Cyd": 9, "Ada": 9},
    ),
    "a block for each reviewer": (
        "essay,Reviewer 1,Score 1,Reviewer 2,Score 2|a,x,4,y,6|b,y,1,z,2",
        {"a": 5, "b": 1.5},
    ),
    "a comment after each question": (
        "essay,rater,Q1 score,Q1 comment,Q2 score,Q2 comment|a,x,4,Fine,5,Short|a,y,2,,3,",
        {"a": 7},
    ),
    "no rater ids": ("submission,Logic,Style|a,5,5|a,3,2|b,2,1", {"a": 7.5, "b": 3}),
    "an anonymous form": (
        "ID,Completion time,Email,Name,Team,Pace|1,t,anonymous,,Owls,4|2,t,anonymous,,Owls,6|3,t,anonymous,,Elks,1",
        {"Owls": 5, "Elks": 1},
    ),
    "the usual words for missing": ("author,rater,score|a,x,4|a,y,No response|a,z,(not applicable)", {"a": 4}),
    "student numbers": ("submission,rater,score|2041,2041,10|2041,2042,4|2042,2041,6", {"2041": 4, "2042": 6}),
    "two lists from 1": ("submission,rater,score|1,1,10|1,2,4|2,1,6|3,2,6|4,1,6", {"1": 7, "2": 6, "3": 6, "4": 6}),
    "an address and a name": (
        'author,rater,score|"Moss, Ada",ada.moss@x.edu,10|"Moss, Ada",benli@x.edu,4|Ben Li,benli@x.edu,10',
        {"Moss, Ada": 4},
    ),
    "a name in two columns": (
        "Reviewer first name,Reviewer last name,Author,Score|Ada,Moss,Ada Moss,10|Ada,Li,Ada Moss,4",
        {"Ada Moss": 4},
    ),
    "a subtotal of one part": (
        "work,judge,Ideas,Form,A,B,C,D|a,x,7,9,1,2,4,9|a,y,6,4,4,1,1,4|a,z,9,8,2,5,2,8"
        "|b,x,9,5,5,3,1,5|b,y,7,7,1,1,5,7|b,z,6,4,3,1,2,4",
        {"a": 14.333333, "b": 12.666667},
    ),
    "a row for the total": (
        "work,judge,criterion,score|a,x,A,8|a,x,B,9|a,x,Total,17|a,y,A,2|a,y,B,3|a,y,Total,5",
        {"a": 11},
    ),
    "a row for the mean, by another name": (
        "work,judge,criterion,score|"
        + "|".join(f"a,r{n},A,{n}|a,r{n},B,{n * n % 7 + 2}|a,r{n},Z,{(n + n * n % 7 + 2) / 2}" for n in range(7)),
        {"a": 7},
    ),
    "a criterion called Media": ("work,judge,Voice,Media|a,x,8,3|a,y,6,9", {"a": 13}),
    "a Spanish mean": ("work,judge,Voz,Tema,Media|a,x,8,3,5.5|a,y,6,8,7", {"a": 12.5}),
    "each judge's criteria": (
        "Entry,Judge 1 Pace,Judge 1 Depth,Judge 2 Pace,Judge 2 Depth|a,1,2,3,4|b,5,5,7,9",
        {"a": 5, "b": 13},
    ),
    "myself as the person rated": ("author,rater,score|Myself,Ada,10|Ada,Ben,4|Ben,Ada,6", {"Ada": 4, "Ben": 6}),
    "self as the rater": ("author,rater,score|Ada,Self,10|Ada,Ben,4", {"Ada": 4}),
    "a column for the kind of review": ("work,rater,Type,score|w,Ada,self,10|w,Ben,peer,4", {"w": 4}),
    "a file pasted in twice": ("submission,rater,score|a,x,1|b,x,2|a,x,1|b,x,2", {"a": 1, "b": 2}),
}


@pytest.mark.parametrize("kind", CERTAIN)
def test_what_is_certain_is_read(kind):
    text, right = CERTAIN[kind]
    assert means(read(text)) == right


UNCLEAR = {
    "the same in all reviews of a submission": (
        "work,judge,Skill,Pages|a,x,8,3|a,y,6,3|b,x,5,7|b,y,3,7",
        [{"a": 7, "b": 4}, {"a": 10, "b": 11}],
    ),
    "the same in all reviews by one person": (
        "work,judge,Skill,Bench|a,x,8,3|a,y,6,7|b,x,5,3|b,y,3,7",
        [{"a": 7, "b": 4}, {"a": 12, "b": 9}],
    ),
    "does not sound like a score": (
        "work,judge,Skill,Confidence|a,x,8,3|a,y,6,1|b,x,5,2|b,y,3,4",
        [{"a": 7, "b": 4}, {"a": 9, "b": 7}],
    ),
    "a mark for the whole work": (
        "work,judge,A,B,Overall (0-10)|a,x,8,3,9|a,y,6,1,3|b,x,5,2,2|b,y,3,4,8",
        [{"a": 9, "b": 7}, {"a": 15, "b": 12}, {"a": 6, "b": 5}],
    ),
    '"am311@x.edu" → "Moss, Ada"': (
        'author,rater,score|"Moss, Ada",am311@x.edu,10|"Moss, Ada",bjl7@x.edu,4'
        "|Ben Li,bjl7@x.edu,9|Ben Li,am311@x.edu,3",
        [{"Moss, Ada": 4, "Ben Li": 3}, {"Moss, Ada": 7, "Ben Li": 6}],
    ),
    "nothing shows which rating that is": (
        "author,rater,score|" + "|".join(f"{name},u{n}@x.edu,{n}" for name in ("Ada", "Ben", "Cy") for n in (1, 2, 6)),
        [{"Ada": 3, "Ben": 3, "Cy": 3}],
    ),
    "off the scale": ("work,judge,Skill,Length|a,x,8,300|a,y,6,120", [{"a": 7}]),
    "Is each criterion out of 10": ("work,judge,A,B,Total|a,x,5,5,10|a,y,4,2,6", [{"a": 8}, {"a": 8}]),
    "differ in": (
        "work,judge,Letter,score|a,x,p,1|a,x,q,2|a,y,p,1|a,y,q,4",
        [{"a": 2}, {"a": 4}, {"p": 1, "q": 3}, {"a": 3}],
    ),
    "again further down": ("work,judge,score|a,x,1|a,x,2|a,y,3|a,y,4", [{"a": 3}]),
    "have its own grades": (
        "Week,author,rater,score|1,a,x,1|1,b,y,1|1,c,z,1|2,a,y,3|2,b,z,3|2,c,x,3",
        [dict.fromkeys("abc", 2)] * 2,
    ),
    "who gave the rating": ("work,Von,score|a,Ida,1|a,Jo,3|b,Ida,5", [{"a": 2, "b": 5}] * 2),
    "headings name who or what was rated": (
        "Timestamp,Username,Pace [Owls],Pace [Elks]|t,x@x.edu,1,3|t,y@x.edu,3,5",
        [{"Owls": 2, "Elks": 4}],
    ),
    "gave, or got": ("Student,Ada,Ben|Ada,10,3|Ben,8,10", [{"Ada": 8, "Ben": 3}, {"Ada": 3, "Ben": 8}]),
    "the same number": ("submission,rater,score|1,1,10|1,2,4|2,1,6|2,2,8", [{"1": 4, "2": 6}, {"1": 7, "2": 7}]),
    "rate themselves": (
        "author,rater,score|Ada Moss,amoss@x.edu,10|Ada Moss,bli@x.edu,4",
        [{"Ada Moss": 4}, {"Ada Moss": 7}],
    ),
    "no score was given": ("author,rater,score|a,x,4|a,y,Was away", [{"a": 4}]),
    "decimal comma": ("author,rater,score,comment|a,x,7,5|a,y,8,Good", [{"a": 7.75}, {"a": 7.5}]),
    "The file says": ("author,rater,A (/4),B (/4)|a,x,4,3", [{"a": 7}] * 2),
}


@pytest.mark.parametrize("words", UNCLEAR)
def test_the_rest_is_asked_about_and_each_answer_works(words):
    text, outcomes = UNCLEAR[words]
    question, found = ask(text)
    assert words in question
    assert found == outcomes


@pytest.mark.parametrize("rater", ["Ada Moss", "ada.moss@x.edu", "1042"])
def test_a_name_with_its_id_may_be_the_raters_own(rater):
    outcomes = ask(f"author,rater,score|Ada Moss (1042),{rater},10|Ada Moss (1042),Ben Li,4")[1]
    assert outcomes == [{"Ada Moss (1042)": 4}, {"Ada Moss (1042)": 7}]


def test_initials_that_two_share_are_no_sign_of_a_self_rating():
    rows = "Ada Moss,am1@x.edu,8|Al Mori,bl2@x.edu,6|Ada Moss,cs3@x.edu,4"
    assert means(read("author,rater,score|" + rows)) == {"Ada Moss": 6, "Al Mori": 6}


def test_where_most_rated_themselves_the_one_with_a_nickname_is_asked_about():
    people = {"Ada Moss": "ada.moss@x.edu", "Ben Li": "ben.li@x.edu", "Bill Roe": "william.roe@x.edu"}
    rows = [f"{name},{rater},{10 if rater == own else 4}" for name, own in people.items() for rater in people.values()]
    question, outcomes = ask("author,rater,score|" + "|".join(rows))
    assert '"william.roe@x.edu" → "Bill Roe"' in question
    assert outcomes == [dict.fromkeys(people, 4), dict.fromkeys(people, 4) | {"Bill Roe": 6}]


def test_overall_is_a_criterion_where_the_rubric_or_a_total_says_so():
    rubric = Rubric((Criterion("Pace", 0, 10), Criterion("Overall", 0, 10)))
    assert means(read("work,judge,Pace,Overall|a,x,8,3|a,y,6,1", scales=rubric)) == {"a": 9}
    assert means(read("work,judge,Pace,Overall,Total|a,x,8,3,11|a,y,6,1,7")) == {"a": 9}


@pytest.mark.parametrize("heading", ["Minutes spent", "Helpfulness of the review", "Reviewer confidence"])
def test_a_number_about_the_review_is_not_added_to_the_grade(heading):
    assert ask(f"work,judge,Skill,{heading}|a,x,8,3|a,y,6,1|b,x,5,2|b,y,3,4")[1][0] == {"a": 7, "b": 4}


@pytest.mark.parametrize("middle", [mean, median])
def test_a_rounded_mean_or_a_median_is_asked_about(middle):
    chance = random.Random(0)
    rows = [chance.sample(range(11), 3) for _ in range(9)]
    lines = (f"a,r{n},{a},{b},{c},{round(middle([a, b, c]))}" for n, (a, b, c) in enumerate(rows))
    assert ask("work,judge,A,B,C,Overall|" + "|".join(lines))[1][0] == {"a": pytest.approx(mean(map(sum, rows)))}


def test_a_totals_row_keeps_its_comment_and_may_be_what_the_scale_is_for():
    text = "work,judge,criterion,score,comment|a,x,A,5,|a,x,B,4,|a,x,Total,9,Well done"
    assert "Is each criterion out of 10" in ask(text)[0]
    found = read(text, scales=Scale(0, 5))
    assert found.table.select("criterion", "score", "comment").rows()[-1] == ("", None, "Well done")
    assert found.rubrics[""].scale.high == 10


def test_staff_rows_without_a_marker_all_count():
    found = read_staff(b"submission,score\na,4\nb,5\na,8", TEN)
    assert (found.table["score"].to_list(), "their mean" in found.notes[-1]) == ([4, 5, 8], True)


def test_many_doubtful_columns_can_be_left_out_at_once():
    text = "work,judge,Skill,Pages,Floor,Late,Bench|a,x,8,3,1,0,2|a,y,6,3,1,0,2|b,x,5,7,4,1,9|b,y,3,7,4,1,9"
    assert ask(text)[1][0] == {"a": 7, "b": 4}


def test_a_form_whose_only_number_is_the_raters_own_is_not_graded():
    text = "Timestamp,Email Address,Student ID,Pace,Depth|t,a@x.edu,9001,1,2|t,b@x.edu,9002,3,3|t,c@x.edu,9003,2,5"
    assert "who or what was rated" in ask(text)[0]


def test_a_file_without_headings_loses_no_row():
    text = "11,7,0|11,8,4|12,7,3"
    assert ask(text)[1][0] == {"11": 2, "12": 3}
    assert means(read(text, ("column", "submission=1"), ("column", "rater=column 2"))) == {"11": 2, "12": 3}
    assert means(read("Kid,1,2|Ada,3,4|Ben,5,6", ("column", "rater=Kid"), ("grid", "true"))) == {"1": 4, "2": 5}


@pytest.mark.parametrize(
    ("headings", "scale", "ranges"),
    [
        ("A (5.0),B (15.0)", Scale(0, 20), [(0, 5), (0, 15)]),
        ("A ( /5),B [15 pts]", Scale(1, 15), [(1, 5), (1, 15)]),
        ("A (1-5),B", Scale(0, 10), [(1, 5), (0, 10)]),
        ("A out of 5,B /5", Scale(2, 10), [(1, 5), (1, 5)]),
        ("Question (1),Question (2)", Scale(0, 10), [(0, 10), (0, 10)]),
    ],
)
def test_a_maximum_in_a_heading_is_that_criterions_range(headings, scale, ranges):
    rubric = read(f"author,rater,{headings}|a,x,4,3", scales=scale).rubrics[""]
    assert [(criterion.low, criterion.high) for criterion in rubric.criteria] == ranges


def test_a_column_can_give_each_criterions_maximum():
    assert read("author,rater,criterion,score,Points possible|a,x,A,4,5|a,x,B,9,10").rubrics[""].scale.high == 15


def test_a_heading_that_contradicts_the_rubric_is_named():
    rubric = Rubric((Criterion("A", 0, 10), Criterion("B", 0, 5)))
    assert '"A" is out of 5 and not 10' in ask("author,rater,A (/5),B (/5)|a,x,4,3", rubric)[0]


@pytest.mark.parametrize(
    ("headings", "row"),
    [
        ("Pace,Depth,Comment_Pace,DepthComments,Anything else?", "1,2,Slow,Thin,I could not hear you at all"),
        ("Pace,Comments,Depth,Comments,Overall feedback", "1,Slow,2,Thin,I could not hear you at all"),
    ],
)
def test_comments_are_tied_to_their_criteria(headings, row):
    assert read(f"author,rater,{headings}|a,x,{row}").table.select("criterion", "comment").rows() == [
        ("Pace", "Slow"),
        ("Depth", "Thin"),
        ("", "I could not hear you at all"),
    ]


def test_a_comment_goes_to_the_classmate_whom_it_names():
    found = read("Your name,Effort [Ada],Effort [Ben],Comments for Ada,Comments for Ben|Ada,9,3,,Late|Ben,8,9,Kind,")
    assert found.table.drop_nulls("comment").select("author", "comment").rows() == [("Ben", "Late"), ("Ada", "Kind")]


def test_the_summary_says_what_was_understood():
    found = read(CERTAIN["the rater's own number beside the team that they assessed"][0])
    assert summary(found) == "2 teams, rated by 2 people on 2 criteria, out of 20."
    assert worked_example(found).endswith('"1" has 2 reviews, with a plain mean of "Pace" 8 + "Depth" 8 = 16.')
    part = read("author,rater,A|a,x,4", scales=Rubric((Criterion("A", 0, 5), Criterion("B", 0, 5))))
    assert summary(part) == "1 student, rated by 1 person on 1 of 2 criteria, out of 10."
    assert "bias" in read(CERTAIN["no rater ids"][0]).notes[-1]


def test_staff_grades_are_not_left_out_for_being_the_teachers():
    assert read_staff(b"Team no,Teacher mark\n1,7\n2,4\n3,9", TEN).table["score"].to_list() == [7, 4, 9]


def known_table(chance):
    """Rows of submission, rater and scores; and the same as the columns of a file, in one of three layouts."""
    works, raters = chance.randint(3, 9), chance.randint(3, 7)
    criteria = ["Clarity", "Depth", "Style", "Sources"][: chance.randint(1, 4)]
    reviews = [
        (work, rater, [chance.randint(0, 10) for _ in criteria])
        for work in range(works)
        for rater in sorted(chance.sample(range(raters), chance.randint(2, raters)))
    ]
    if chance.random() < 0.5:
        reviews.sort(key=lambda review: review[1])
    right = {
        f"w{work}": round(mean(sum(scores) for each, _, scores in reviews if each == work), 6) for work in range(works)
    }
    if len(criteria) > 1 and chance.random() < 0.25:
        rows = [
            (work, rater, [score], name)
            for work, rater, scores in reviews
            for name, score in zip(criteria, scores, strict=True)
        ]
        columns = {
            "criterion": [row[3] for row in rows],
            chance.choice(["score", "value"]): [row[2][0] for row in rows],
        }
    else:
        rows, names = reviews, criteria if len(criteria) > 1 else [chance.choice(["score", "Clarity"])]
        columns = {name: [row[2][place] for row in rows] for place, name in enumerate(names)}
    return (
        rows,
        {"submission": [f"w{row[0]}" for row in rows], "rater": [f"r{row[1]}" for row in rows]} | columns,
        right,
    )


def harmless_column(chance, rows):
    ids, totals = chance.sample(range(11), 10), [sum(row[2]) for row in rows]
    kinds = {
        "work's id": (["team_id", "idgroup", "Table"], [ids[row[0]] for row in rows]),
        "rater's id": (["Judge no", "Section", "seatNumber"], [ids[row[1]] for row in rows]),
        "long id": (["Student ID", "SIS"], [70_010_000 + row[1] for row in rows]),
        "counter": (["#", "Response ID", "Unnamed: 0"], list(range(1, len(rows) + 1))),
        "counter of a rater's reviews": (
            ["Order", "review_no"],
            [len({row[0] for row in rows[: place + 1] if row[1] == rows[place][1]}) for place in range(len(rows))],
        ),
        "constant": (["Year", "Attempt"], [2] * len(rows)),
        "date": (["Date", "Submitted"], [f"2026-03-{chance.randint(1, 28):02}" for _ in rows]),
        "day number": (["Date"], [46_000 + chance.randint(1, 28) for _ in rows]),
        "teacher's mark": (["Teacher", "TA grade"], [ids[row[0]] / 2 + 3 for row in rows]),
        "total": (["Total", "Sum"], totals),
        "mean": (["Average"], [round(total / len(rows[0][2]), 2) for total in totals]),
        "percentage": (["Percent", "%"], [round(10 * total / len(rows[0][2]), 1) for total in totals]),
    }
    headings, values = kinds[chance.choice(list(kinds))]
    return chance.choice(headings) if chance.random() < 0.5 else chance.choice(["Zahl", "misc", "X"]), values


def test_harmless_columns_never_change_a_grade():
    """Half of them have a heading that says nothing. A refusal is allowed, but must not be the usual result."""
    read_alike = 0
    for seed in range(900, 1100):
        chance = random.Random(seed)
        rows, columns, right = known_table(chance)
        columns = list(columns.items())
        for _ in range(chance.randint(1, 3)):
            columns.insert(chance.randint(0, len(columns)), harmless_column(chance, rows))
        text = io.StringIO()
        csv.writer(text).writerows(zip(*([heading, *values] for heading, values in columns), strict=True))
        try:
            found = read(text.getvalue())
        except InputError:
            continue
        assert means(found) == pytest.approx(right), f"seed {seed}\n{text.getvalue()}"
        assert found.rubrics[""].scale.high == 10 * len(
            {"Clarity", "Depth", "Style", "Sources", ""} & set(found.table["criterion"])
        )
        read_alike += 1
    assert read_alike > 120
