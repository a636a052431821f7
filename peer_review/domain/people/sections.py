"""A course's sections, and the work that is in one."""

from django.db import connection
from django.db.models import Q

from peer_review.db.names import sort_key
from peer_review.models import Authorship, Course, Rater, Role

# Asks for those who are in no section, where "" asks for everyone. A typed name is never a space.
NO_SECTION = " "
# It steps through the index from one section to the next, where DISTINCT would read every student.
_SECTIONS = """
    WITH RECURSIVE found(name) AS (
        SELECT CAST('' AS TEXT)
        UNION ALL
        SELECT CAST((
            SELECT section FROM {people} WHERE course_id = %s AND section > found.name AND role = %s AND active
            ORDER BY section LIMIT 1
        ) AS TEXT) FROM found WHERE name IS NOT NULL
    ) SELECT name FROM found WHERE name <> ''
"""


def sections_in(course: Course) -> list[str]:
    """Those that have a student who is still in the course."""
    with connection.cursor() as cursor:
        cursor.execute(_SECTIONS.format(people=Rater._meta.db_table), [course.pk, Role.STUDENT.value])
        return sorted((name for (name,) in cursor.fetchall()), key=sort_key)


def has_students_without_section(course: Course) -> bool:
    return course.raters.filter(role=Role.STUDENT, active=True, section="").exists()


def stored_name(section: str) -> str:
    return "" if section == NO_SECTION else section


def people_in(section: str, path: str = "pk") -> Q:
    """For people, or for rows that reach a person by `path`."""
    return Q(**{"section" if path == "pk" else f"{path}__section": stored_name(section)})


def work_in(course: Course, section: str, path: str = "submission") -> Q:
    """For rows that reach a submission by `path`. A team's work is in the section of each member."""
    written = Authorship.objects.filter(people_in(section, "rater"), rater__course=course)
    return Q(**{f"{path}__in": written.values("submission")})
