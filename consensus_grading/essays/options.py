"""The choices that the scorer offers. Free of heavy imports, for help texts and forms."""

LEARNERS = ("blend", "svr", "forest", "logistic", "boosting", "mlp")
# Ways to choose the ratings to drop. The first is the paper's, and the first two read the raters' comments.
STRATEGIES = ("subjectivity", "flags", "misalignment", "random")
COMMENT_STRATEGIES = STRATEGIES[:2]
MOST_ALPHA = 0.9

FEWEST_ESSAYS = 10
FEWEST_TO_BE_USEFUL = 30
MOST_ESSAYS = 100_000
MOST_CHARACTERS = 200_000
