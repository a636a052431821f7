"""Checks on a page in a real browser."""

from axe_playwright_python.sync_playwright import Axe

from peer_review.domain.people.sign_in import sign_in_path

WCAG_22_AA = {"runOnly": {"type": "tag", "values": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]}}
COLOUR_RULES = {"runOnly": ["color-contrast", "link-in-text-block"], "resultTypes": ["violations"]}
PHONE = {"width": 360, "height": 740}


def enter_as(page, person):
    page.context.clear_cookies()
    page.goto(sign_in_path(person))
    page.get_by_role("button", name="Continue as").click()
    page.wait_for_url(f"**{person.course.get_absolute_url()}")


def accessibility_faults(page):
    """WCAG 2.2 AA violations, and sideways scrolling, at phone width. Contrast is checked in dark mode too."""
    size = page.viewport_size
    page.set_viewport_size(PHONE)
    violations = Axe().run(page, options=WCAG_22_AA | {"resultTypes": ["violations"]}).response["violations"]
    # Loading axe takes most of the time, so the second run uses the copy that is in the page.
    page.emulate_media(color_scheme="dark")
    in_dark = page.evaluate("options => axe.run(options).then(found => found.violations)", COLOUR_RULES)
    page.emulate_media(color_scheme="light")
    faults = [
        f"{page.url}: {each['id']} in {scheme} at {each['nodes'][0]['html'][:120]}"
        for scheme, found in (("light", violations), ("dark", in_dark))
        for each in found
    ]
    if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
        faults.append(f"{page.url}: wider than a phone")
    page.set_viewport_size(size)
    return faults
