from peer_review.domain.talks.programme import open_talks
from peer_review.views.talks.urls import urlpatterns
from tests.peer_review.talks_cast import new_talks


def make_rows(cast, assignment, values):
    plan, talks = new_talks(cast, ("Bees", cast.students[1:3]), ("", cast.students[:1]))
    open_talks(plan, talks[0])
    return {page.name: {"assignment": plan.assignment_id, "submission": talks[0].pk} for page in urlpatterns}
