from peer_review.documents.rendering import render
from peer_review.domain.reader.renditions import store
from peer_review.domain.reviewing import attachments
from peer_review.models import Comment
from peer_review.views.reader.urls import staff_pages, student_pages
from tests.peer_review.documents.samples import photo
from tests.peer_review.reviewing_cast import upload


def make_rows(cast, assignment, values):
    work = assignment.submissions.get(authors=cast.students[0])
    with attachments.stored([upload("image.jpg", photo())]) as (picture,):
        attachments.attach(work, [picture])
    store(picture, render(picture.name, photo()).packed(), photo())
    spot = {"part": f"{picture.pk}.0", "surface": 0, "x": 50, "y": 50}
    review = work.reviews.earliest("pk")
    Comment.objects.create(review=review, place=spot, text="Too dark here.", for_author=True, visibility="shown")
    shared = {"assignment": assignment.pk, "attachment": picture.pk, "number": 0}
    return {page.name: shared for page in (*staff_pages, *student_pages)}
