"""A launch, in four requests: login, a look at the cookies, the platform's token, and arrival."""

from hashlib import sha256
from urllib.parse import urlencode, urlsplit

from django.core import signing
from django.core.exceptions import ObjectDoesNotExist
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse
from django.utils.translation import gettext as _

from peer_review import permissions
from peer_review.domain.lti import handshake, launches, links
from peer_review.domain.lti.handshake import State
from peer_review.domain.lti.platforms import allow_framing, tool_urls
from peer_review.errors import Refused
from peer_review.lti import cookies
from peer_review.lti.middleware import remember_frame
from peer_review.lti.pages import platform_endpoint, show
from peer_review.models import Rater
from peer_review.models.lti import LtiPlatform

LOGIN_FIELDS = ("iss", "client_id", "login_hint", "lti_message_hint", "target_link_uri")
SALT, ARRIVAL_SECONDS = "peer_review.lti.arrival", 60


def _login(request: HttpRequest) -> tuple[dict[str, str], LtiPlatform]:
    given = request.POST if request.method == "POST" else request.GET
    fields = {name: str(given[name]) for name in LOGIN_FIELDS if name in given}
    platform = handshake.platform_for_login(fields.get("iss", ""), fields.get("client_id", ""))
    allow_framing(request, platform.origins)
    if not fields.get("login_hint"):
        raise Refused(_("The LMS left something out of this launch: %(what)s") % {"what": "login_hint"})
    return fields, platform


def _address(name: str, **query: str) -> str:
    return f"{reverse(f'peer_review:{name}')}?{urlencode(query)}"


@platform_endpoint
def login(request: HttpRequest) -> HttpResponse:
    fields, _platform = _login(request)
    secret, nonce = cookies.new_secret()
    response = HttpResponseRedirect(_address("lti_authorise", **fields, nonce=nonce))
    cookies.offer(request, response, secret)
    return response


@platform_endpoint
def authorise(request: HttpRequest) -> HttpResponse:
    """Cookies are tried before the platform is asked, while its hints are still good for a new window.

    Platform storage could carry the state through a frame without cookies, but not the session that follows.
    """
    fields, platform = _login(request)
    urls, nonce = tool_urls(request), request.GET.get("nonce", "")
    kind = cookies.kept(request, nonce)
    if kind is None:
        if fields.get("target_link_uri") != urls.choose:
            return show(request, "new_window", address=_address("lti_login", **fields))
        # Deep linking signs nobody in. No browser holds this nonce's secret, so it is good for nothing else.
        nonce = cookies.new_secret()[1]
    state = State(platform.pk, nonce)
    return HttpResponseRedirect(handshake.authorisation_url(platform, fields, state, urls.launch))


@platform_endpoint
def launch(request: HttpRequest) -> HttpResponse:
    state, platform = handshake.read_state(request.POST.get("state", ""))
    allow_framing(request, platform.origins)
    if error := request.POST.get("error"):
        raise Refused(
            _("The LMS would not confirm who you are (%(error)s). Sign in to it again.") % {"error": error[:60]}
        )
    hosts = {str(urlsplit(url).hostname) for url in (tool_urls(request).launch, request.build_absolute_uri("/"))}
    verified = handshake.verify_launch(platform, state, request.POST.get("id_token", ""), hosts)
    person, link = launches.accept_launch(platform, verified)
    if verified.deep_linking:
        fields = {"ticket": links.start_choice(platform, person, verified)}
        return show(request, "forward", address=reverse("peer_review:lti_choose"), fields=fields)
    # Another site's post carries no ordinary cookies. The request after this redirect does.
    arrival = {
        "platform": platform.pk,
        "nonce": state.nonce,
        "person": person.pk,
        "visitor": sha256(f"{platform.issuer} {verified.member.subject}".encode()).hexdigest()[:32],
        "next": launches.landing(person, link, verified.kind) if link else person.course.get_absolute_url(),
    }
    return HttpResponseRedirect(_address("lti_arrive", ticket=signing.dumps(arrival, salt=SALT)))


@platform_endpoint
def arrive(request: HttpRequest) -> HttpResponse:
    """Signs in the browser that began the login, and no other."""
    try:
        arrival = signing.loads(request.GET.get("ticket", ""), salt=SALT, max_age=ARRIVAL_SECONDS)
        allow_framing(request, LtiPlatform.objects.get(pk=arrival["platform"]).origins)
        person = Rater.objects.get(pk=arrival["person"])
    except (signing.BadSignature, ObjectDoesNotExist):
        raise Refused(_("This page has expired.")) from None
    kind = cookies.kept(request, arrival["nonce"])
    if kind is None:
        raise Refused(_("This launch began in another browser, or has been used already."))
    permissions.grant_pass(request, person, visitor=arrival["visitor"])
    response = HttpResponseRedirect(arrival["next"])
    cookies.withdraw(response, arrival["nonce"])
    remember_frame(request, response, arrival["platform"], partitioned=kind == cookies.PARTITIONED)
    return response


def ended(request: HttpRequest) -> HttpResponse:
    return show(request, "ended")
