"""HTML that came out of a document, cut down to text and its structure."""

import re

import nh3

TAGS = "a b blockquote br code em h1 h2 h3 h4 h5 h6 i li ol p pre s strong sub sup table tbody td th thead tr u ul var"
CLEANER = nh3.Cleaner(
    tags=set(TAGS.split()),
    attributes={"*": set(), "a": {"href"}, "td": {"colspan", "rowspan"}, "th": {"colspan", "rowspan"}},
    url_schemes={"http", "https", "mailto"},
    url_relative="deny",
    link_rel="noopener noreferrer nofollow",
)


def cleaned(html: str) -> str:
    html = CLEANER.clean(html)
    # The page has the first two levels of heading.
    html = re.sub(r"<(/?)h([1-6])>", lambda found: f"<{found[1]}h{min(6, int(found[2]) + 2)}>", html)
    # So that the words of two paragraphs do not run together in a quotation.
    html = re.sub(r"(</(p|li|td|th|h\d)>|<br>)", "\\1\n", html)
    return html.replace("<table>", '<div class="scroll" tabindex="0"><table>').replace("</table>", "</table></div>")
