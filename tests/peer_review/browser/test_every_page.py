"""axe's WCAG 2.2 AA rules, phone width and the content security policy, on every page that there is."""

import pytest
from django.contrib.auth import get_user_model
from django.urls import reverse

from tests.peer_review.browsing import accessibility_faults
from tests.peer_review.cast import make_cast, signed_in
from tests.peer_review.page_data import addresses, make_page_data

pytestmark = pytest.mark.browser


def test_every_page_is_accessible_and_fits_a_phone(page, live_server):
    cast = make_cast()
    values = make_page_data(cast)
    get_user_model().objects.filter(pk=cast.instructor.user_id).update(is_superuser=True)
    urls = [address.url(values) for address in addresses() if address.name != "sign_out"]
    urls += [reverse(name) for name in ("login", "account", "password_reset")]
    faults, seen = [], set()
    for person in (cast.instructor, cast.students[0]):
        client = signed_in(person)
        page.context.add_cookies([{"name": "sessionid", "value": client.session.session_key, "url": live_server.url}])
        for url in urls:
            response = client.get(url)
            templates = tuple(template.name for template in response.templates)
            if (
                response.status_code != 302
                and templates
                and (url, templates) not in seen
                and (response.status_code == 200 or templates not in seen)
            ):
                seen |= {templates, (url, templates)}
                page.goto(url)
                faults += accessibility_faults(page)
    assert len(seen) > 60
    assert not faults
