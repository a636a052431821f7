import numpy as np
import polars as pl
import pytest

from consensus_grading import Criterion, Rubric, Scale
from consensus_grading.comments import Analyser, flag_comments
from consensus_grading.comments.charts import map_chart, profile_chart
from tests.consensus_grading.comments.classes import INSULT, PRAISE, changed, commented_class
from tests.support import real_data

SCALE = Scale(0, 10)


def flagged(report, reason):
    return [row for row, flags in enumerate(report.comments["flags"]) if reason in flags.split(";")]


@pytest.mark.parametrize("language", ["en", "pt"])
def test_an_ordinary_class_gets_few_flags_and_swapped_scores_are_caught(language):
    table = commented_class(100, language)
    assert len(flag_comments(table, SCALE, Analyser(language)).flags) < 0.05 * len(table)
    swapped = [*range(0, 45, 3), *range(255, 300, 3)]
    for row in swapped:
        table = changed(table, row, score=10 - table[row, "score"])
    caught = set(flagged(flag_comments(table, SCALE, Analyser(language)), "mismatch"))
    assert len(caught & set(swapped)) >= 24
    assert len(caught - set(swapped)) <= 10


def test_each_reason_is_found_explained_and_ordered():
    table = commented_class()
    table = changed(table, 88, score=1.0, comment=PRAISE)
    table = changed(changed(table, 10, comment=INSULT), 40, comment="ok")
    table = changed(table, 3, score=10.0, comment=None)
    pasted = "The structure follows the template that we saw in the seminar."
    table = changed(changed(table, 44, comment=pasted), 46, comment=pasted.upper())
    report = flag_comments(table, SCALE)
    flags = {(flag["reason"], flag["submission"]): flag for flag in report.flags.iter_rows(named=True)}
    insult, mismatch = flags["insulting", "work-3"], flags["mismatch", "work-29"]
    assert report.flags.head(2).to_dicts() == [insult, mismatch]
    assert report.marked(insult) == [(INSULT, True)]
    assert ("excellent", True) in report.marked(mismatch)
    others = sorted(table["score"][[87, 89]], reverse=True)
    assert mismatch["evidence"].endswith("scored 1; the others gave {:g} and {:g}.".format(*others))
    assert flags["outlier", "work-1"]["comment"] is None
    assert report.flags.filter(reason="outlier")["score"].sort().to_list() == [1, 10]
    assert report.flags.filter(reason="pasted")["submission"].to_list() == ["work-14", "work-15"]
    assert ("empty", "work-13") in flags
    assert not report.flags.select(pl.concat_str("kind", "evidence").str.contains("bias").any()).item()


def test_mismatch_uses_no_other_score_for_the_same_submission():
    table = commented_class()
    before = flag_comments(table, SCALE).comments["mismatch"]
    after = flag_comments(changed(changed(table, 1, score=10.0), 2, score=9.0), SCALE).comments["mismatch"]
    assert after[0] == pytest.approx(before[0], abs=1e-9)
    assert after[1] > before[1]


def test_the_order_of_rows_changes_nothing():
    table, key = commented_class(), ["submission", "rater"]
    first, second = (flag_comments(rows, SCALE).comments.sort(key) for rows in (table, table.reverse()))
    assert first["flags"].equals(second["flags"])
    np.testing.assert_allclose(first.select("mismatch", "deviation"), second.select("mismatch", "deviation"), atol=1e-6)


def test_a_class_of_eight_rests_on_the_lexicon():
    table = changed(commented_class(8), 0, comment=PRAISE)
    assert flagged(flag_comments(table, SCALE), "mismatch") == [0]


def test_where_all_get_full_marks_only_criticism_is_a_mismatch():
    table = commented_class(60).tail(30).with_columns(score=10.0)
    table = changed(table, 0, comment="Confusing, incomplete and off topic, with many errors and no sources.")
    table = changed(table, 1, comment="The essay is about trams in Lisbon.")
    assert flagged(flag_comments(table, SCALE), "mismatch") == [0]


def test_a_mild_suggestion_beside_a_high_score_is_no_mismatch():
    table = commented_class(60).tail(30).with_columns(score=pl.Series([9.0, 10.0, 8.0] * 10))
    mild = ["The sound was a little choppy at the start.", "The second chart was hard to read without a legend."]
    table = changed(changed(table, 0, comment=mild[0]), 4, comment=mild[1])
    assert flagged(flag_comments(table, SCALE), "mismatch") == []


def test_unusual_language_is_shown_beside_a_typical_comment_with_that_score():
    gushing = "I love it, I am so happy, delighted, proud and amazed! " * 3
    table = changed(commented_class(60), 170, comment=gushing)
    report = flag_comments(table, SCALE, alpha=0.05)
    flag = report.flags.filter(reason="subjectivity", comment=gushing).row(0, named=True)
    assert flag["evidence"] == "Shows more feeling than comparable comments do."
    assert ("love", True) in report.marked(flag)
    assert flag["typical"] in set(table.filter(score=flag["score"])["comment"]) - {gushing}


def test_a_language_without_lexicons_is_learned_or_not_analysed():
    table = commented_class(100, "pt")
    report = flag_comments(changed(table, 0, score=10.0), SCALE, Analyser("gl"))
    assert set(report.comments["note"]) == {"not analysed: no lexicons for this language"}
    assert report.comments["deviation"].is_null().all()
    assert 0 in flagged(report, "mismatch")
    assert flag_comments(table.head(24), SCALE, Analyser("gl")).comments["mismatch"].is_null().all()


def test_alpha_and_grouping_by_misalignment():
    report = flag_comments(commented_class(), SCALE, alpha=0.2, group_by="misalignment")
    assert len(flagged(report, "subjectivity")) == 18
    assert report.profile["low"].min() < 0 < report.profile["high"].max()
    assert report.raters["comments"].sum() == 90
    # The frame, the flagged comments, and their square in the legend.
    assert map_chart(report.overview).count("<rect") == 1 + 18 + 1
    assert "Hedging" in profile_chart(report.overview, "Score")


def test_a_comment_is_compared_with_the_score_that_it_explains():
    rubric = Rubric((Criterion("ideas", 0, 10), Criterion("style", 0, 4, weight=2)))
    rows = [
        ("a", "w1", "r1", "ideas", 9, "Original."),
        ("a", "w1", "r1", "style", 1, "Clumsy."),
        ("a", "w1", "r2", "ideas", 5, "Said twice."),
        ("a", "w1", "r2", "style", 2, "Said twice."),
        ("a", "w1", "r3", "ideas", 6, "On ideas alone."),
        ("a", "w1", "r3", "style", 2, " "),
        ("b", "w1", "r1", "ideas", 7, "On the whole."),
        ("b", "w1", "r1", "style", 3, None),
        ("b", "w1", "r2", "style", None, INSULT),
    ]
    table = pl.DataFrame(rows, ["assignment", "submission", "rater", "criterion", "score", "comment"], orient="row")
    comments = flag_comments(table, rubric).comments
    expected = [("ideas", 9), ("style", 1), (None, 9), ("ideas", 6), (None, 13), (None, None)]
    assert comments.select("criterion", "score").rows() == expected
    assert comments.select("mismatch", "flags").row(-1) == (None, "insulting")


def test_ratings_without_comments_give_empty_tables():
    report = flag_comments(commented_class(8).drop("comment"), SCALE)
    assert report.comments.is_empty() and report.flags.is_empty() and report.raters.is_empty()


def test_real_comments_reveal_swapped_scores():
    table = pl.read_csv(real_data("comments/feedbackqa") / "ratings.csv").head(600)
    swap = (pl.int_range(pl.len()) % 8 == 0) & pl.col("score").is_in([1, 4])
    table = table.with_columns(swapped=swap, score=pl.when(swap).then(5 - pl.col("score")).otherwise("score"))
    caught = flag_comments(table, Scale(1, 4)).comments["flags"].str.contains("mismatch")
    assert caught.filter(table["swapped"]).mean() > 0.5
    assert caught.filter(~table["swapped"]).mean() < 0.04
