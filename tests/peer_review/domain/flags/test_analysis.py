import polars as pl
import pytest

from consensus_grading import Criterion, Rubric, Scale
from consensus_grading.comments import Analyser, flag_comments
from peer_review import signals
from peer_review.domain import jobs
from peer_review.domain.flags import analysis, findings, queue
from peer_review.domain.flags.moderation import dismiss_flag
from peer_review.domain.flags.queue import flags_table
from peer_review.domain.grading.runs import close_assignment, regrade
from peer_review.domain.ratings.intake import add_ratings
from peer_review.models import Comment, Job
from peer_review.models import Criterion as Line
from peer_review.models.flags import Analysis, LanguageProfile, Reading
from tests.consensus_grading.comments.classes import INSULT, PRAISE, changed, commented_class
from tests.peer_review.cast import make_cast, run_jobs, signed_in
from tests.peer_review.flagged import comments_read_by, flagged_table
from tests.peer_review.processes import wait_until


def state(assignment):
    return Analysis.objects.filter(assignment=assignment).values_list("state", flat=True).first()


def run_until(name):
    while not Job.objects.filter(name=name).exists():
        assert jobs.run_next()


def test_chunks_give_the_librarys_flags(cast, monkeypatch):
    monkeypatch.setattr(queue, "CHUNK", 5)
    monkeypatch.setattr(findings, "PART", 7)
    assignment = cast.graded(table=flagged_table())
    assert (state(assignment), assignment.comment_analysis.chunks) == ("done", 5)
    found, expected = flags_table(assignment), flag_comments(flagged_table(), Scale(0, 10))
    key = ["submission", "rater", "reason"]
    certain = pl.col("reason").is_in(["insulting", "empty", "outlier"]) | (pl.col("submission") == "work-7")
    assert set(found.filter(certain).select(key).rows()) == set(expected.flags.filter(certain).select(key).rows())
    assert found["reason"].head(2).to_list() == ["insulting", "mismatch"]
    stored = Reading.objects.order_by("comment").values_list("sentiment", flat=True)
    assert list(stored) == pytest.approx(expected.comments["sentiment"].to_list())
    assert LanguageProfile.objects.filter(assignment=assignment).count() == 8


def test_a_new_run_reads_only_what_changed_and_announces_only_new_flags(cast, monkeypatch):
    assignment = cast.graded(table=flagged_table())
    dismiss_flag(assignment.flags.get(reason="insulting"), by=cast.by)
    texts, announced, read = [], [], Analyser.read
    monkeypatch.setattr(Analyser, "read", lambda self, new: texts.extend(new) or read(self, new))

    def note(flags, **kwargs):
        announced.extend(flags.values_list("comment__text", flat=True))

    signals.comments_flagged.connect(note)
    add_ratings(assignment, changed(flagged_table(), 6, comment="You moron."), by=cast.by, comments_for_authors=True)
    run_jobs()
    assert texts == announced == ["You moron."]
    assert sorted(assignment.flags.filter(reason="insulting").values_list("dismissed", flat=True)) == [False, True]


def test_an_insult_is_never_shown_under_automatic_release(cast):
    assignment = cast.rated(table=flagged_table(), auto_release=True)
    close_assignment(assignment, by=cast.by)
    run_until("flags.start")
    assert comments_read_by(cast.students[1], assignment) == []
    while jobs.run_next():
        assert not any(INSULT in text for text in comments_read_by(cast.students[1], assignment))
    assert len(comments_read_by(cast.students[1], assignment)) == 2


def test_a_failure_holds_up_neither_grades_nor_screened_comments(cast, settings, monkeypatch, tmp_path):
    monkeypatch.setattr(queue, "CHUNK", 2)
    good = getattr(settings, "PEER_REVIEW", {})
    settings.PEER_REVIEW = good | {"EMBEDDINGS": str(tmp_path / "absent.bin")}
    assignment = cast.graded(table=flagged_table(), auto_release=True)
    assert state(assignment) == "failed"
    assert "absent.bin" in assignment.comment_analysis.error
    assert len(comments_read_by(cast.students[1], assignment)) == 2
    assert list(assignment.flags.values_list("reason", flat=True)) == ["insulting"]
    settings.PEER_REVIEW = good
    analysis.analyse_again(assignment, by=cast.by)
    run_jobs()
    assert state(assignment) == "done"
    assert assignment.flags.filter(reason="mismatch").exists()


def test_comments_are_screened_before_any_is_analysed(cast, monkeypatch):
    monkeypatch.setattr(queue, "CHUNK", 5)
    close_assignment(cast.rated(table=flagged_table()), by=cast.by)
    while not Reading.objects.exists():
        assert jobs.run_next()
    assert not Comment.objects.filter(visibility="pending").exists()


def test_without_the_model_comments_wait_and_staff_are_told_why(cast, settings, tmp_path):
    good = getattr(settings, "PEER_REVIEW", {})
    settings.PEER_REVIEW = good | {"ABUSE_MODEL": str(tmp_path)}
    assignment, staff = cast.graded(table=flagged_table(), auto_release=True), signed_in(cast.instructor)
    assert comments_read_by(cast.students[1], assignment) == []
    assert "until it has been checked" in signed_in(cast.students[1]).get(cast.url("my_grade", assignment)).text
    assert "could not be screened" in staff.get(cast.url("course")).text
    assert "tokenizer.json is missing" in staff.get(cast.url("flags", assignment)).text
    settings.PEER_REVIEW = good
    staff.post(cast.url("flags_analyse", assignment))
    run_jobs()
    assert len(comments_read_by(cast.students[1], assignment)) == 2
    assert "could not be screened" not in staff.get(cast.url("course")).text


def test_a_job_that_keeps_killing_its_worker_ends_the_pass(cast):
    assignment = cast.rated(table=flagged_table())
    close_assignment(assignment, by=cast.by)
    run_until("flags.read")
    Job.objects.filter(name="flags.read").update(attempts=jobs.MAX_ATTEMPTS)
    run_jobs()
    assert state(assignment) == "failed"


def test_changes_during_a_pass_get_another_and_repeated_jobs_do_no_harm(cast):
    assignment = cast.rated(table=flagged_table())
    close_assignment(assignment, by=cast.by)
    run_until("flags.read")
    chunk = Job.objects.get(name="flags.read").arguments
    analysis.read_chunk(**chunk)
    analysis.read_chunk(**chunk)
    analysis.divide(assignment.pk, chunk["number"])
    outcome = findings.find(Analysis.objects.get())
    add_ratings(assignment, changed(flagged_table(), 3, comment="The second source is out of date."), by=cast.by)
    findings.store(assignment, outcome)
    analysis.start(assignment.pk)
    run_jobs()
    assert (state(assignment), Reading.objects.count()) == ("done", 24)
    assert not assignment.flags.filter(reason="insulting").exists()
    assert set(Comment.objects.values_list("visibility", flat=True)) == {"shown"}


def test_new_word_lists_hold_and_clear_comments(cast, settings, tmp_path):
    assignment = cast.graded(table=flagged_table())
    dismiss_flag(assignment.flags.get(comment__text=PRAISE), by=cast.by)
    (tmp_path / "en").mkdir()
    (tmp_path / "en" / "insults.txt").write_text("every page\n")
    settings.PEER_REVIEW = getattr(settings, "PEER_REVIEW", {}) | {"LEXICON_DIR": str(tmp_path)}
    regrade(assignment, by=cast.by)
    run_jobs()
    assert Comment.objects.get(visibility="held", flag__in=assignment.flags.open(), text=PRAISE)
    settings.PEER_REVIEW |= {"LEXICON_DIR": ""}
    regrade(assignment, by=cast.by)
    run_jobs()
    assert INSULT in Comment.objects.get(visibility="held").text
    assert assignment.flags.open().get(comment__text=PRAISE).reason == "mismatch"


def test_a_small_assignment_learns_from_its_own_course_alone(cast):
    other = make_cast("other", 40)
    for course in (cast.course, other.course):
        course.language = "gl"
        course.save()
    other.graded(table=commented_class(40, "pt"))
    criticism = "A tese está confusa. Infelizmente a conclusão é fraca e tem muitos erros. Faltou discutir as causas."
    small = changed(commented_class(8, "pt", seed=1), 0, score=10.0, comment=criticism)
    assert not cast.graded(table=small).flags.filter(reason="mismatch").exists()
    assert other.graded("Second", small).flags.filter(reason="mismatch", review__submission__external_id="work-0")


def test_a_comment_on_one_criterion_is_compared_with_that_criterion(cast):
    rubric = Rubric((Criterion("ideas", 0, 10), Criterion("style", 0, 10)))
    lines = [Line(key=each.name, title=each.name, low=each.low, high=each.high) for each in rubric.criteria]
    assignment = cast.empty(criteria=lines)
    ideas = changed(commented_class(8), 21, score=0.0, comment=PRAISE).with_columns(criterion=pl.lit("ideas"))
    style = commented_class(8, seed=1).with_columns(criterion=pl.lit("style"))
    add_ratings(assignment, pl.concat([ideas, style]), by=cast.by)
    close_assignment(assignment, by=cast.by)
    run_jobs()
    facts = assignment.flags.get(comment__text=PRAISE).evidence[0]
    assert (facts["reason"], facts["score"], facts["others"]) == ("mismatch", 0, sorted(ideas["score"][22:]))


def test_an_assignment_without_comments_is_done_at_once(cast):
    assignment = cast.graded(table=commented_class(8).drop("comment"))
    assert (state(assignment), assignment.comment_analysis.summary["comments"]) == ("done", 0)


@pytest.mark.processes
def test_a_real_worker_analyses_when_grading_closes(worker):
    cast = make_cast()
    assignment = cast.rated(table=flagged_table())
    close_assignment(assignment, by=cast.by)
    wait_until(lambda: state(assignment) in ("done", "failed"))
    assert {"insulting", "mismatch", "empty"} <= set(assignment.flags.values_list("reason", flat=True))
