import pytest

from consensus_grading import Criterion, Rubric, Scale
from consensus_grading.errors import InputError
from consensus_grading.files import ReadOptions, read_ratings, read_staff, read_table
from consensus_grading.files.options import Assume

FIVE = Scale(0, 5)
RUBRIC = Rubric((Criterion("Clarity", 0, 5), Criterion("Style", 1, 3, 2)))


def read(text, scales=FIVE, **options):
    return read_ratings(text.encode(), scales, ReadOptions(**options))


def cells(found, *names):
    return found.table.drop_nulls("score").select(names or ("submission", "rater", "criterion", "score")).rows()


def problems(text, scales=FIVE, **options):
    with pytest.raises(InputError) as caught:
        read(text, scales, **options)
    return caught.value.problems


@pytest.mark.parametrize(
    ("written", "points"),
    {"4 / 5": 4, "3,5/5": 3.5, "4 - Good": 4, "Good (4)": 4, "4 pts": 4, "４": 4, "b+": 4.5, "0": 0, "2e0": 2}.items(),
)
def test_scores_as_people_write_them(written, points):
    assert cells(read(f"submission;rater;score\ns;r;{written}", labels={"B+": 4.5}), "score") == [(points,)]


def test_blank_is_missing_and_is_reported():
    found = read("submission,rater,score\na,x,\nb,x,n/a\nc,x,0")
    assert found.table["score"].to_list() == [None, None, 0]
    assert found.notes == ("Rows 2, 3: a score is missing. It does not count as zero.",)


def test_every_problem_is_listed_with_its_rows():
    lines = ["a,x,6", "b,x,Good", "c,,1", "d,x,4 / 10", "e,x,Good", "1.23457E+11,x,1", "f,x,nan", "g" * 300 + ",x,1"]
    found = problems("\n".join(["submission,rater,score", *lines]))
    starts = ["Row 2", "Rows 3, 6", "Row 4", "Row 5", "Row 7", "Row 8", "Row 9"]
    assert [line.split(":")[0] for line in found] == starts
    assert found[0] == 'Row 2: the score "6" is outside the scale 0 to 5.'


def test_a_flood_of_problems_is_cut_short():
    found = problems("submission,rater,score\n" + "".join(f"s,r{n},{n + 6}\n" for n in range(500)))
    assert found[200:] == ["More problems, not listed: 300."]


def test_what_a_spreadsheet_has_made_of_scores_is_refused():
    assert len(problems("submission,rater,score\na,x,5-Apr\nb,x,04. Mai")) == 2
    assert "percentages" in problems("submission,rater,score\na,x,0.85\nb,x,0.5\nc,x,0.7", Scale(0, 100))[0]


def test_a_column_that_tells_repeats_apart_must_be_explained():
    text = "submission,rater,Week,score\n" + "".join(f"{work},x,{week},3\n" for work in "abc" for week in "12")
    assert 'differ in "Week"' in problems(text)[0]
    assert len(read(text, columns={"assignment": ["Week"]}).table) == 6
    assert len(read(text, assumed={Assume.LAST_COUNTS}).table) == 3


def test_a_title_that_many_authors_share_is_not_taken_for_a_submission():
    assert "several authors" in problems("Project,Author,Rater,Score\nP1,a,b,1\nP1,b,c,2\nP1,c,a,3")[0]


def test_microsoft_forms_ties_names_to_addresses():
    text = "Completion time,Email,Name,Reviewee,Score\nt,a@x.edu,Ada O,Ada O,5\nt,b@x.edu,Bo L,Ada O,3"
    assert cells(read(text), "rater", "author") == [("a@x.edu", "a@x.edu"), ("b@x.edu", "a@x.edu")]


def test_thousands_are_never_guessed():
    text = "submission;rater;score\na;x;1,250"
    assert "thousands" in problems(text, Scale(0, 2000))[0]
    assert cells(read(text), "score") == [(1.25,)]


def test_the_last_of_repeated_ratings_counts():
    found = read("submission,rater,score,comment\na,x,1,first\na,y,2,\na,x,3,\na,x,,")
    assert cells(found, "rater", "score", "comment") == [("y", 2, None), ("x", 3, "first")]
    assert "Row 2: this rating is repeated" in found.notes[-1]


def test_emails_and_names_ignore_letter_case_but_codes_do_not():
    found = read("submission,rater,score\nAda Okafor,Bo@X.edu,1\nada  okafor,aB3,2\nb,bo@x.edu,3\nb,Ab3,4")
    assert cells(found, "submission", "rater") == [
        ("Ada Okafor", "bo@x.edu"),
        ("Ada Okafor", "aB3"),
        ("b", "bo@x.edu"),
        ("b", "Ab3"),
    ]
    assert "letter case" in found.notes[0]


@pytest.mark.parametrize(
    ("text", "own"),
    [
        ("submission,rater,author,score\nw,a,a,5\nw,b,a,1", ["a"]),
        ("submission,rater,author,score\nw,a,a; b,5\nw,b,,5\nw,c,a; b,1", ["a", "b"]),
        ("reviewee,reviewer,score\n1,1,5\n1,2,1", ["1"]),
        ("submission,rater,score\nada,ada,5\nada,bo,1", ["ada"]),
        ("submission,rater,score\n1,1,5\n1,2,1", []),
    ],
)
def test_ratings_of_ones_own_work_are_marked(text, own):
    assert [rater for rater, author in cells(read(text), "rater", "author") if rater == author] == own


GOOGLE = """Timestamp,Email Address,Score,Whose essay are you reviewing?,"Rate it
[Clarity]",Rate it [Style],Any comments?,Private comments for staff
2026/09/27 3:00:00 PM GMT+3,ada@x.edu,0 / 0,Bo,,3,Fine,secret
2026/09/27 3:05:00 PM GMT+3,bo@x.edu,0 / 0,Ada,4,2,,
"""
MICROSOFT = """ID,Start time,Completion time,Email,Name,Your name,Reviewee,Clarity (0-5),Style,Total,Feedback
1,9/27/26 15:00,9/27/26 15:01,anonymous,,ada@x.edu,Bo,,3,3,Fine
2,9/27/26 15:00,9/27/26 15:01,anonymous,,bo@x.edu,Ada,4,2,6,
"""


@pytest.mark.parametrize("text", [GOOGLE, MICROSOFT])
@pytest.mark.parametrize("scales", [FIVE, RUBRIC])
def test_form_exports(text, scales):
    assert cells(read(text, scales), "author", "rater", "criterion", "score", "comment") == [
        ("Bo", "ada@x.edu", "Style", 3, "Fine"),
        ("Ada", "bo@x.edu", "Clarity", 4, None),
        ("Ada", "bo@x.edu", "Style", 2, None),
    ]


def test_a_column_of_labels_is_asked_about_and_not_dropped():
    text = "submission,rater,Clarity,Style\na,x,4,Good\nb,x,3,Poor"
    assert '"Good" is not a number' in problems(text)[0]
    assert cells(read(text, labels={"good": 5, "poor": 1}), "score") == [(4,), (5,), (3,), (1,)]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("rater,a,b,Mean\nx,1,,1\ny,2,3,2.5\nAverage,1.5,3,", {}),
        ("submission,x,y\na,1,2\nb,,3", {}),
        ("submission,Room,x,y\na,East,1,2\nb,West,,3", {}),
        (",x,y\na,1,2\nb,,3", {"columns": {"submission": ["column 1"]}, "grid": True}),
    ],
)
def test_grids(text, options):
    assert sorted(cells(read(text, **options))) == [("a", "x", "", 1), ("a", "y", "", 2), ("b", "y", "", 3)]


def test_criteria_without_a_rater_are_not_taken_for_a_grid():
    assert "who gave the rating" in problems("submission,Clarity,Style\na,1,2\nb,2,3")[0]


def test_a_mistyped_score_in_a_sparse_grid_is_reported():
    assert "Row 2" in problems("rater,a,b,c\nx,1,,about 4\ny,2,3,")[0]


def test_columns_can_be_named():
    columns = {"submission": ["werk"], "rater": ["Door"], "score": ["Cijfer"]}
    assert cells(read("Lijst\nWerk,Door,Cijfer,Lokaal\na,x,4,12", columns=columns)) == [("a", "x", "", 4)]


def test_criteria_are_matched_to_the_rubric():
    text = "submission,rater,criterion,score\na,x,clarity,5\na,x,STYLE,3\n"
    assert cells(read(text, RUBRIC), "criterion") == [("Clarity",), ("Style",)]
    assert problems(text + "b,x,style,5\nb,x,Depth,1\nc,x,,1", RUBRIC) == [
        'Row 4: the score "5" for "Style" is outside the scale 1 to 3.',
        'Row 5: the criterion "Depth" is not in the rubric, which has "Clarity", "Style".',
        'Row 6: the score does not say which criterion it is for: "Clarity", "Style".',
    ]


def test_each_assignment_has_its_own_criteria():
    text = "assignment,submission,rater,criterion,score\nOne,a,x,p,1\none,a,x,q,1\nTwo,a,x,p,1\n"
    assert {name: rubric.scale.high for name, rubric in read(text).rubrics.items()} == {"One": 10, "Two": 5}
    assert problems(text + ",a,x,p,1") == ["Row 5: the assignment is blank."]


def test_a_staff_score_without_a_criterion_is_a_whole_grade():
    table = read_staff(b"submission,grade\na,11\n", {"One": RUBRIC}).table
    assert "assignment" not in table.columns
    assert table.select("submission", "criterion", "score").rows() == [("a", "", 11)]


def test_other_tables():
    found = read_table(b"Essay ID;Nota;Essay\ne1;4,5;Words", ["submission", "score", "text"], ["comment"], scale=FIVE)
    assert found.table.rows() == [("e1", 4.5, "Words", None, 2)]
    found = read_table(b"assignment,text\nTema 1,a\ntema 1,b", ["assignment", "text"])
    assert found.table["assignment"].to_list() == ["Tema 1", "Tema 1"]


@pytest.mark.parametrize(
    "heading", ["Comments (private)", "Feedback (for staff only)", "Comments for TA", "Comentário para o professor"]
)
def test_private_comments_are_left_out(heading):
    assert cells(read(f"submission,rater,score,Comments,{heading}\na,x,1,open,secret"), "comment") == [("open",)]


@pytest.mark.parametrize(
    "heading", ["Final grade", "Total marks", "Nota final", "Weighted total", "Turma", "Reviewer ID", "Days late"]
)
def test_totals_and_bookkeeping_are_not_criteria(heading):
    text = f"submission,rater,Data,Time (0-5),{heading}\na,x,1,2,3"
    assert cells(read(text), "criterion") == [("Data",), ("Time",)]


@pytest.mark.parametrize("headings", ["timestamp,score,pages", "note,Total,pages"])
def test_another_number_never_silently_replaces_the_score(headings):
    assert 'Several columns could be "score"' in problems(f"submission,rater,{headings}\na,x,t,4,2")[0]


def test_a_form_that_names_the_work_in_other_words_is_not_a_grid():
    text = "Carimbo de data/hora,Endereço de e-mail,{},Clareza,Estilo\nt,a@x.br,Bia,4,5\nt,b@x.br,Ana,3,5"
    assert "who or what was rated" in problems(text.format("Quem"))[0]
    assert cells(read(text.format("Quem você está avaliando?")))[0] == ("Bia", "a@x.br", "Clareza", 4)


def test_a_criterion_called_presentation_is_not_taken_for_the_submission():
    text = "Reviewee,Reviewer,Content,Presentation\na,b,1,3\na,c,1,4\nb,a,1,3\nb,c,1,4"
    assert "several authors" in problems(text)[0]


def test_an_average_between_the_ratings_is_not_a_rater():
    assert problems("submission,rater,score\na,Meany,4\na,Average,4\nb,Soma,2")[0].startswith("Row 3: the rater is")


@pytest.mark.parametrize(
    "text",
    [
        "Timestamp,Email Address,Your name,Reviewee,Score\nt,a@x.edu,ada o,Ada O,5\nt,b@x.edu,Bo L,Ada O,3",
        "Reviewer email,Reviewer name,Author,Score\na@x.edu,Ada O,Ada O,5\nb@x.edu,Bo L,Ada O,3",
        "rater,author,score\nAda O’Neil,Ada O'Neil,5\nBo L,Ada O'Neil,3",
    ],
)
def test_own_work_is_found_under_another_name(text):
    assert [score for rater, author, score in cells(read(text), "rater", "author", "score") if rater != author] == [3]


def test_a_dash_is_a_minus_sign():
    assert cells(read("submission,rater,score\na,x,–1\nb,x,2 – Good", Scale(-2, 2)), "score") == [(-1,), (2,)]
