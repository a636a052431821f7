"""Reading a page's forms, to send them as a browser would."""

import re
from dataclasses import dataclass, field
from html.parser import HTMLParser
from urllib.parse import urljoin

EXAMPLES = {"email": "new@example.org", "url": "https://example.org/", "datetime-local": "2099-01-01T10:00"}


@dataclass
class PageForm:
    """A required field that is empty holds an example. Each of `buttons` is what that button adds."""

    action: str
    values: dict = field(default_factory=dict)
    buttons: list = field(default_factory=list)


class _Reader(HTMLParser):
    def __init__(self, address):
        super().__init__()
        self.address, self.forms, self.form, self.select, self.area = address, [], None, None, None

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        name, kind = given.get("name"), given.get("type")
        if tag == "form" and given.get("method") == "post":
            self.form = PageForm(urljoin(self.address, given.get("action", "")))
            self.forms.append(self.form)
        elif self.form is None:
            return
        elif tag == "button" and kind != "button":
            self.form.buttons.append({name: given.get("value") or ""} if name else {})
        elif tag == "select":
            self.select = name
        elif tag == "option" and ("selected" in given or self.select not in self.form.values):
            self.form.values[self.select] = given.get("value") or ""
        elif tag in ("input", "textarea") and name and kind != "file":
            self.area = name if tag == "textarea" else None
            if kind not in ("checkbox", "radio"):
                example = EXAMPLES.get(kind, given.get("min") or "1") if "required" in given else ""
                self.form.values[name] = given.get("value") or example
            elif "checked" in given or ("required" in given and name not in self.form.values):
                self.form.values[name] = given.get("value", "on")

    def handle_data(self, text):
        if self.area and text.strip():
            self.form.values[self.area] = text.strip()

    def handle_endtag(self, tag):
        self.area = None
        if tag == "form":
            self.form = None


def forms_in(markup, address):
    reader = _Reader(address)
    # A browser that runs scripts sends none of the fields in these.
    reader.feed(re.sub(r"<(template|noscript)\b.*?</\1>", "", markup, flags=re.DOTALL))
    return reader.forms


def page_token(markup):
    return {"csrfmiddlewaretoken": forms_in(markup, "/")[0].values["csrfmiddlewaretoken"]}
