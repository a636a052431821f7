from peer_review.domain.lti.platforms import invite, open_invitations
from peer_review.models import OutsideId
from peer_review.models.lti import LtiPlatform


def make_rows(cast, assignment, values):
    """Rows alone. The platform's addresses are unencrypted and not allowed, so a job that runs sends nothing."""
    site = "http://lms.invalid"
    platform = LtiPlatform.objects.create(
        name="Simulated LMS", issuer=site, client_id=cast.course.slug, login_url=site, token_url=site, keys_url=site
    )
    context = platform.contexts.create(course=cast.course, external_id="course", roster_url=site, scopes=["score"])
    link = context.links.create(external_id="link", title="Essay", column_url=site, assignment=assignment)
    column = context.columns.create(assignment=assignment, url=site)
    for student, state in zip(cast.students[2:], ("sent", "failed", "withdrawn"), strict=False):
        OutsideId.objects.create(course=cast.course, rater=student, source=platform.source, value=f"lms-{student.pk}")
        column.deliveries.create(rater=student, value=7, state=state, problem="rejected" if state == "failed" else "")
    invite("Simulated Moodle")
    return {
        "lti_platform": {"platform": platform.pk},
        "lti_test": {"platform": platform.pk},
        "lti_link": {"link": link.pk},
        "lti_cancel_invitation": {"invitation": open_invitations().last().pk},
    }
