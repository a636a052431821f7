"""A simulated course that shows the whole product. Each module beside `course` adds a feature with `add(demo)`."""

import pkgutil
from importlib import import_module

from peer_review.site.demo.course import Demo, make_course


def build_demo(password: str) -> Demo:
    demo = make_course(password)
    for module in pkgutil.iter_modules(__path__):
        if module.name != "course":
            import_module(f"{__name__}.{module.name}").add(demo)
    return demo
