"""The scorer's choices and limits. Free of heavy imports, for help texts and forms."""

from consensus_grading.errors import InputError
from consensus_grading.translation import gettext as _

LEARNERS = ("blend", "svr", "forest", "logistic", "boosting", "mlp")
# Ways to choose the ratings to drop. The first is the paper's, and the first two read the raters' comments.
STRATEGIES = ("subjectivity", "flags", "misalignment", "random")
COMMENT_STRATEGIES = STRATEGIES[:2]
MAX_ALPHA = 0.9

MIN_ESSAYS = 10
MIN_TO_BE_USEFUL = 30
MAX_ESSAYS = 100_000
MAX_CHARACTERS = 200_000
MAX_CHARACTERS_IN_ALL = 200_000_000


def check_size(essays: int, characters: int) -> None:
    if essays > MAX_ESSAYS or characters > MAX_CHARACTERS_IN_ALL:
        message = _("The scorer takes at most %(essays)s essays, with %(characters)s characters in all.")
        raise InputError(message % {"essays": f"{MAX_ESSAYS:,}", "characters": f"{MAX_CHARACTERS_IN_ALL:,}"})
