"""What authors should know about their work before reviewers open it."""

from collections.abc import Iterator, Sequence

from django.utils.translation import gettext as _

from peer_review.documents import limits
from peer_review.documents.bundle import Problem
from peer_review.documents.kinds import PICTURES, RECORDINGS, ending_of
from peer_review.documents.names import found_in
from peer_review.domain.reader.files import ShownFile
from peer_review.domain.reader.renditions import identities_of
from peer_review.domain.reviewing.attachments import without_number
from peer_review.models import Submission
from peer_review.models.reviewing import HandIn


def warnings_for_author(work: Submission, files: Sequence[ShownFile]) -> Iterator[str]:
    identities = identities_of(work)
    if name := found_in(f"{work.text} {work.link}", identities):
        yield _("Your text or link holds “%(name)s”, which may tell reviewers who you are.") % {"name": name}
    changes = HandIn.objects.filter(submission=work).values_list("changes", flat=True).first()
    if name := found_in(changes or "", identities):
        yield _("Your note on what changed holds “%(name)s”, which may tell reviewers who you are.") % {"name": name}
    names = {file.attachment.name for file in files}
    for file in files:
        facts = {"file": file.attachment.name, "pages": limits.MAX_PAGES, "lines": limits.MAX_LINES}
        text = " ".join([file.bundle.unshown_text, *(part.text for part in file.bundle.parts)])
        if name := found_in(text, identities):
            yield _("“%(file)s” holds “%(name)s”, which may tell reviewers who you are.") % (facts | {"name": name})
        first = without_number(file.attachment.name)
        if first in names - {file.attachment.name} and ending_of(first) not in {*PICTURES, *RECORDINGS}:
            both = _("Reviewers get both “%(first)s” and “%(file)s”. If one replaces the other, remove the old one.")
            yield both % (facts | {"first": first})
        if file.bundle.problem:
            yield _explain(file.bundle.problem) % facts
        if file.keeps_properties and not file.is_waiting:
            yield _("Reviewers get “%(file)s” as it is, with any name that its properties hold.") % facts


def _explain(problem: str) -> str:
    explanations: dict[str, str] = {
        Problem.KIND: _("“%(file)s” cannot be shown on the page, so reviewers must download it. A PDF can be shown."),
        Problem.DAMAGED: _(
            "“%(file)s” could not be opened: it is damaged, too complex, or not what its name says. "
            "Reviewers can only download it. Save it again, and replace it."
        ),
        Problem.PASSWORD: _(
            "“%(file)s” has a password, so reviewers cannot read it. Replace it with one that has none."
        ),
        Problem.TOO_LONG: _(
            "“%(file)s” is too long to show on the page, so reviewers must download it. "
            "The page takes up to %(pages)s pages or %(lines)s lines."
        ),
        Problem.INCOMPLETE: _(
            "“%(file)s” has charts, drawings or embedded objects that reviewers see only if they download it. "
            "A PDF shows them all."
        ),
    }
    return explanations[problem]
