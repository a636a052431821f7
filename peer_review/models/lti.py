"""Learning platforms that launch the site over LTI 1.3, and the grades that go back to them."""

from urllib.parse import urlsplit

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from peer_review.models.assignments import Assignment, OptionalSettings
from peer_review.models.base import ID_LENGTH, one_of, unique
from peer_review.models.courses import Course, Rater, Role

URL_LENGTH = 1000


def origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}".lower()


class Problem(models.TextChoices):
    UNREACHABLE = "unreachable", _("The LMS could not be reached.")
    CERTIFICATE = "certificate", _("The LMS's security certificate is not trusted. Tell this site's operator.")
    PROXY = "proxy", _("This site's proxy could not be reached, or refused the address.")
    OFF = "off", _("This site's operator has switched the LMS off. Grades are sent once it is on again.")
    BUSY = "busy", _("The LMS is busy or out of service.")
    ADDRESS = "address", _("The LMS uses a private or unencrypted address, which this site's operator must allow.")
    TOKEN = "token", _("The LMS did not accept this site's key. Ask the site's operator to check the registration.")
    FORBIDDEN = "forbidden", _("The LMS does not allow this. Check the tool's permissions there.")
    MISSING = "missing", _("The LMS could not find this. It may have been deleted there.")
    REJECTED = "rejected", _("The LMS turned this down.")
    STALE = "stale", _("The gradebook has a newer grade for this student.")
    LOCKED = "locked", _("The LMS could not store the grade. It may be locked there.")
    OVERRIDDEN = "overridden", _("The gradebook shows another grade, which was probably set by hand there.")
    NOT_ENROLLED = "not_enrolled", _("The LMS takes no grade for this student, who seems to have left its course.")
    NO_POINTS = "no_points", _("The assignment has 0 points in the LMS, so every grade would be 0. Give it points.")
    GARBLED = "garbled", _("The LMS's answer could not be understood.")
    NO_COLUMN = "no_column", _("There is no gradebook column. Add this assignment in the LMS, and open it there once.")
    ROSTER = "roster", _("The LMS did not share its list of people. Each person is added when they open the tool.")


class LtiKey(models.Model):
    """One of this site's signing keys."""

    private_pem = models.TextField()  # Encrypted
    public_pem = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)


class LtiPlatform(models.Model):
    """One registration. An issuer can have many, as all of hosted Canvas does."""

    name = models.CharField(max_length=100)
    issuer = models.CharField(max_length=200)
    client_id = models.CharField(max_length=ID_LENGTH)
    # Empty accepts every deployment of this client.
    deployment_ids = models.JSONField(default=list)
    login_url = models.CharField(max_length=URL_LENGTH)
    token_url = models.CharField(max_length=URL_LENGTH)
    token_audience = models.CharField(max_length=URL_LENGTH, blank=True)
    keys_url = models.CharField(max_length=URL_LENGTH)
    extra_origins = models.JSONField(default=list)
    locked_id_numbers = models.BooleanField(default=False)
    active = models.BooleanField(default=True)
    # The product that it says it is, such as "canvas" or "moodle".
    family = models.CharField(max_length=40, blank=True)
    key_set = models.JSONField(default=list)
    keys_fetched_at = models.DateTimeField(null=True)
    # Held by the one worker that is sending it grades, and pushed back when the platform asks for a pause.
    busy_until = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [unique("lti_platform", "issuer", "client_id")]

    def __str__(self) -> str:
        return self.name

    @property
    def origins(self) -> list[str]:
        """Where its pages are, and so who may frame ours."""
        own = [origin(url) for url in (self.issuer, self.login_url) if url.startswith(("https://", "http://"))]
        return list(dict.fromkeys([*own, *self.extra_origins]))

    @property
    def source(self) -> str:
        """The OutsideId source of its subjects."""
        return f"lti:{self.issuer}"

    @property
    def is_canvas(self) -> bool:
        return self.family == "canvas"

    @property
    def is_moodle(self) -> bool:
        return self.family == "moodle"

    @property
    def is_open_edx(self) -> bool:
        return "/lti_consumer/" in self.token_url


class LtiInvitation(models.Model):
    """A link with which one platform can register itself."""

    digest = models.CharField(max_length=64, unique=True)
    name = models.CharField(max_length=100)
    expires_at = models.DateTimeField()


class LtiNonce(models.Model):
    """A launch that has been used."""

    value = models.CharField(max_length=64, unique=True)
    used_at = models.DateTimeField(default=timezone.now, db_index=True)


class LtiContext(models.Model):
    """A course as one registration knows it. Open edX has a registration for each component."""

    platform = models.ForeignKey(LtiPlatform, models.CASCADE, related_name="contexts", db_index=False)
    course = models.ForeignKey(Course, models.CASCADE, related_name="lti_contexts")
    external_id = models.CharField(max_length=ID_LENGTH, db_index=True)
    columns_url = models.CharField(max_length=URL_LENGTH, blank=True)
    scopes = models.JSONField(default=list)
    roster_url = models.CharField(max_length=URL_LENGTH, blank=True)
    roster_asked_at = models.DateTimeField(null=True)
    roster_synced_at = models.DateTimeField(null=True)
    roster_problem = models.CharField(max_length=12, choices=Problem, blank=True)

    class Meta:
        constraints = [unique("lti_context", "platform", "external_id")]


class LtiListing(models.Model):
    """Someone was on the platform's last roster, so their absence from the next means that they left."""

    context = models.ForeignKey(LtiContext, models.CASCADE, related_name="listings", db_index=False)
    rater = models.ForeignKey(Rater, models.CASCADE, related_name="+")
    role = models.CharField(max_length=10, choices=Role, blank=True)

    class Meta:
        constraints = [unique("lti_listing", "context", "rater")]


class LtiMergedPass(models.Model):
    """A launched student's record was merged into another. The pass that their browser holds now opens that one."""

    key = models.BigIntegerField(unique=True)
    version = models.PositiveIntegerField()
    rater = models.ForeignKey(Rater, models.CASCADE, related_name="+")
    # Ending that person's sign-ins must end this one too.
    rater_version = models.PositiveIntegerField()


class LtiLink(models.Model):
    """A place in the platform's course that opens this site."""

    context = models.ForeignKey(LtiContext, models.CASCADE, related_name="links", db_index=False)
    external_id = models.CharField(max_length=ID_LENGTH)
    title = models.CharField(max_length=ID_LENGTH, blank=True)
    column_url = models.CharField(max_length=URL_LENGTH, blank=True)
    assignment = models.ForeignKey(Assignment, models.SET_NULL, null=True, related_name="lti_links")
    # The key of the assignment that its last launch named, from deep linking.
    named_key = models.BigIntegerField(null=True)

    class Meta:
        constraints = [unique("lti_link", "context", "external_id")]


class Question(models.TextChoices):
    """Why an instructor is asked before an assignment's grades are sent."""

    PULLED = (
        "pulled",
        _(
            "These reviews were pulled from the LMS, which has a column for this work already. If you send the "
            "grades too, leave one of the two columns out of the course total, or the work counts twice."
        ),
    )
    EARLIER = (
        "earlier",
        _(
            "This assignment is older than the connection to the LMS. "
            "If you have entered its grades there already, sending them makes the work count twice."
        ),
    )
    UPLOADED = (
        "uploaded",
        _(
            "These ratings came from a file, so the LMS may have a column for this work already. If it has, leave "
            "one of the two out of the course total, or the work counts twice."
        ),
    )
    MOVED = "moved", _("The column that held these grades now belongs to another assignment.")


class LtiPassback(OptionalSettings):
    """Whether an assignment's grades are sent, and what kept it from getting a column."""

    assignment = models.OneToOneField(Assignment, models.CASCADE, related_name="+")
    paused = models.BooleanField(default=False)
    question = models.CharField(max_length=10, choices=Question, blank=True)
    problem = models.CharField(max_length=12, choices=Problem, blank=True)

    @property
    def sends(self) -> bool:
        return not (self.paused or self.question)


class LtiColumn(models.Model):
    """A line item in the platform's gradebook."""

    context = models.ForeignKey(LtiContext, models.CASCADE, related_name="columns", db_index=False)
    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="lti_columns")
    url = models.CharField(max_length=URL_LENGTH)
    failures_in_a_row = models.PositiveSmallIntegerField(default=0)

    class Meta:
        constraints = [unique("lti_column", "context", "url")]


class DeliveryState(models.TextChoices):
    WAITING = "waiting", _("Waiting")
    SENT = "sent", _("Sent")
    FAILED = "failed", _("Not delivered")
    WITHDRAWN = "withdrawn", _("No longer their grade")


class LtiDelivery(models.Model):
    """One student's grade on its way to one column."""

    State = DeliveryState

    column = models.ForeignKey(LtiColumn, models.CASCADE, related_name="deliveries", db_index=False)
    rater = models.ForeignKey(Rater, models.CASCADE, related_name="lti_deliveries")
    value = models.FloatField()
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    attempts = models.PositiveSmallIntegerField(default=0)
    # Set while the platform takes other students' grades but fails on this one.
    retry_at = models.DateTimeField(null=True)
    # The timestamp of the last score posted. It is stored first, so that it is right even if the answer is lost.
    stamp = models.DateTimeField(null=True)
    problem = models.CharField(max_length=12, choices=Problem, blank=True)
    # The platform's own words.
    detail = models.CharField(max_length=200, blank=True)

    class Meta:
        constraints = [unique("lti_delivery", "column", "rater"), one_of("lti_delivery_state", "state", DeliveryState)]
        indexes = [models.Index(fields=["column", "state", "attempts", "id"])]
