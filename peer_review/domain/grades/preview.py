"""What a release would do."""

from dataclasses import asdict, dataclass
from typing import Any

from django.db.models import CharField, Count, Exists, F, OuterRef, Q, QuerySet, Value
from django.db.models.functions import Abs, Coalesce, NullIf

from peer_review.db.cached_counts import remembered
from peer_review.domain.people.sections import people_in, work_in
from peer_review.models import Assignment, Authorship, Grade
from peer_review.models.grades import GradeQuerySet
from peer_review.models.student_grades import GradeStatus, StudentGradeQuerySet

PREVIEW_ROWS = 10
CHANGE = F("value") - Coalesce("released_value", "mean", "value")


@dataclass(frozen=True)
class GradeCounts:
    """A release would show `first` grades for the first time, and move the `rising` and the `falling`.

    There and in `kept` a team's grade counts once. The `kept` would fall, but an instructor chose to leave them.
    `released` counts each student's own, as the class's results do. `undecided` students have two pieces of work.
    """

    first: int
    rising: int
    falling: int
    held: int
    released: int
    kept: int = 0
    undecided: int = 0
    in_teams: bool = False
    # The rows that `falls_in` gives, and how many of them all are work without a student.
    falls_listed: int = 0
    kept_listed: int = 0
    listed_without_student: int = 0

    @property
    def ready(self) -> int:
        return self.first + self.rising + self.falling


@dataclass(frozen=True)
class Preview(GradeCounts):
    """`largest` are the grades farthest from what students might expect: the released grade, or the peer average."""

    largest: tuple[Grade, ...] = ()
    revision: int = 0


def apart_from(students: StudentGradeQuerySet, works: GradeQuerySet) -> StudentGradeQuerySet:
    return students.filter(~Exists(works.filter(submission=OuterRef("submission"))))


def moving_alone(assignment: Assignment, students: StudentGradeQuerySet, works: GradeQuerySet) -> StudentGradeQuerySet:
    """Those whose grade a release moves although their work's stays. At the first, they can only be without work."""
    return apart_from(students, works) if assignment.released_at else students.filter(submission=None)


def _tally(works: GradeQuerySet) -> dict[str, int]:
    first, lower = Q(released_value=None), Q(value__lt=F("released_value"))
    return works.aggregate(all=Count("pk"), first=Count("pk", filter=first), lower=Count("pk", filter=lower))


@remembered
def grade_counts(assignment: Assignment) -> GradeCounts:
    works, students = Grade.objects.filter(assignment=assignment), assignment.student_grades.all()
    # Work counts as falling if any author's grade falls, whatever its own does.
    due = _tally(works.releasable())
    lowering = _tally(works.releasable().filter(submission__in=students.falling().values("submission")))
    falling_alone = due["lower"] - lowering["lower"]
    first, falling = due["first"] - lowering["first"], lowering["all"] + falling_alone
    alone = moving_alone(assignment, students.releasable(), works.releasable())
    own = dict(alone.values_list("status").annotate(Count("pk")))
    people = students.aggregate(
        released=Count("released_value"),
        with_work=Count("submission"),
        works=Count("submission", distinct=True),
        **{each: Count("pk", filter=Q(status=each)) for each in ("falling", "kept", "undecided")},
    )
    kept_students, kept_works = _falling(assignment, kept=True)
    kept = works.kept().count()
    kept_alone = kept and kept_works.count()
    authorless = works.filter(~Exists(Authorship.objects.filter(submission=OuterRef("submission"))))
    return GradeCounts(
        first=first + own.get(GradeStatus.READY, 0),
        rising=due["all"] - first - falling + own.get(GradeStatus.CHANGED, 0),
        falling=falling + own.get(GradeStatus.FALLING, 0),
        held=works.held_for_staff().count(),
        released=people["released"] + authorless.exclude(released_value=None).count(),
        kept=kept + apart_from(kept_students, works.kept()).count(),
        undecided=people["undecided"],
        in_teams=people["with_work"] > people["works"],
        falls_listed=people["falling"] + falling_alone,
        kept_listed=people["kept"] + kept_alone,
        listed_without_student=falling_alone + kept_alone,
    )


def _farthest(grades: GradeQuerySet) -> list[int]:
    return list(grades.releasable().order_by(Abs(CHANGE).desc(), "pk").values_list("pk", flat=True)[:PREVIEW_ROWS])


@remembered
def largest_changes(assignment: Assignment) -> list[int]:
    return _farthest(Grade.objects.filter(assignment=assignment))


def preview_release(assignment: Assignment, section: str = "") -> Preview:
    """A `section` narrows the largest changes, and nothing else."""
    theirs = Grade.objects.filter(work_in(assignment.course, section), assignment=assignment)
    keys = _farthest(theirs) if section else largest_changes(assignment)
    largest = Grade.objects.filter(pk__in=keys).annotate(change=CHANGE)
    shown = (
        largest.order_by(Abs(CHANGE).desc(), "pk").select_related("submission").prefetch_related("submission__authors")
    )
    return Preview(**asdict(grade_counts(assignment)), largest=tuple(shown), revision=assignment.revision)


def _falling(assignment: Assignment, *, kept: bool) -> tuple[StudentGradeQuerySet, GradeQuerySet]:
    """The students' grades, and those of work that none of them rests on."""
    students = assignment.student_grades.filter(status=GradeStatus.KEPT if kept else GradeStatus.FALLING)
    works = assignment.grades.kept() if kept else assignment.grades.falling()
    return students, works.filter(~Exists(students.filter(submission=OuterRef("submission"))))


def falls_in(assignment: Assignment, *, kept: bool = False, section: str = "") -> QuerySet[Any]:
    """Every grade that would fall, or that was `kept` from falling, by student. Work is listed where no student is.

    Each has `learner`, `name`, `work_id`, `before` and `after`, which is None where the grade would be taken away.
    """
    students, works = _falling(assignment, kept=kept)
    if section:
        students = students.filter(people_in(section, "rater"))
        works = works.filter(work_in(assignment.course, section))
    rest = {"work_id": F("submission__external_id"), "before": F("released_value"), "after": F("value")}

    def called(owner: str, name: str) -> dict[str, Any]:
        shown = Coalesce(NullIf(f"{owner}__{name}", Value("")), f"{owner}__external_id")
        return {"name": shown, "sort_name": F(f"{owner}__sort_name")}

    listed: QuerySet[Any] = students.values(learner=F("rater__external_id"), **called("rater", "name"), **rest)
    if not grade_counts(assignment).listed_without_student:
        # This reads the course's index of names in order, where a union sorts the whole class.
        return listed.filter(rater__course=assignment.course_id).order_by("sort_name", "rater_id")
    unlisted = works.values(learner=Value(None, CharField()), **called("submission", "byline"), **rest)
    return listed.union(unlisted, all=True).order_by("sort_name", "learner", "work_id")
