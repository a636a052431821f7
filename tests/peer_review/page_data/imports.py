import msgspec

from peer_review.domain.imports.mirroring import Changes, Line
from peer_review.domain.imports.pulled_people import NewDetails
from peer_review.models.imports import Pull, Upload

RATINGS = b"submission,rater,Clarity,Style,comment\nwork-1,s2,4,Good,Clear\nwork-2,s1,3,Fair,\n"
ROSTER = b"id,name,email\ns90,Student 090,s90@example.org\n"
GRADEBOOK = b"Student,ID,SIS User ID,SIS Login ID,Section,Essay (7)\nStudent 001,41,s1,login,A,\n"


def make_rows(cast, assignment, values):
    def kept(kind, content, **fields):
        return {
            "upload": Upload.objects.create(course=cast.course, kind=kind, name="f.csv", content=content, **fields).pk
        }

    lines = [Line(str(student), assignment.title, 7, 5, False) for student in cast.students[:2]]
    changes = Changes(assignment.title, False, 1, 1, 0, [("Clarity", assignment.title)], 3, 2, 0, 9, lines)
    changes.details, changes.detail_lines = 1, [NewDetails(assignment.title, assignment.title, assignment.title)]
    pull = Pull.objects.create(
        course=cast.course, state="done", assignment=assignment, changes=msgspec.json.encode(changes).decode()
    )
    return {
        "batch": assignment.imports.earliest("pk").pk,
        "import_preview": kept("ratings", RATINGS),
        "gradebook_fill": kept("gradebook", GRADEBOOK),
        "import_roster_preview": kept("roster", ROSTER),
        "export_gradebook": kept("gradebook", GRADEBOOK, assignment=assignment),
        "import_pull": {"pull": pull.pk},
        "import_pull_progress": {"pull": pull.pk},
    }
