"""Data behind every page, for the tests that visit all of them.

A feature whose addresses take values of their own adds a module here, with `make_rows(cast, assignment, values)`.
It creates its rows, and returns values by parameter name, such as `{"flag": 7}`. An entry keyed by an address's
name holds values for that address alone: `{"write_review": {"assignment": 3, "review": 9}}`.
`assignment` is released, and the student who visits is `cast.students[0]`.
"""

import pkgutil
from dataclasses import dataclass
from importlib import import_module

from django.urls import URLResolver, get_resolver, reverse


@dataclass(frozen=True)
class Address:
    name: str
    route: str
    parameters: frozenset
    view: object

    def url(self, values, **instead):
        own = values.get(self.name)
        known = values | (own if isinstance(own, dict) else {}) | instead
        missing = {name for name in self.parameters if name not in known or isinstance(known[name], dict)}
        assert not missing, f"add page data that gives {missing} for the address {self.name}"
        return reverse(f"peer_review:{self.name}", kwargs={name: known[name] for name in self.parameters})


def addresses(resolver=None, route="", parameters=frozenset(), namespace=""):
    for each in (resolver or get_resolver("peer_review.urls")).url_patterns:
        below = route + str(each.pattern), parameters | set(each.pattern.regex.groupindex)
        if isinstance(each, URLResolver):
            yield from addresses(each, *below, namespace + (f"{each.namespace}:" if each.namespace else ""))
        else:
            assert each.name, f"name the address {below[0]}"
            yield Address(namespace + each.name, *below, each.callback)


def make_page_data(cast):
    assignment = cast.released()
    values = {
        "course": cast.course.slug,
        "assignment": assignment.pk,
        "submission": assignment.submissions.get(authors=cast.students[1]).pk,
        "person": cast.students[1].pk,
        "token": "not-a-token",
    }
    for module in pkgutil.iter_modules(__path__):
        values |= import_module(f"{__name__}.{module.name}").make_rows(cast, assignment, values)
    return values
