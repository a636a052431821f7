"""The names of the grading methods."""

DEFAULT_METHOD = "consensus"
PAPER_METHODS = tuple(
    f"paper-{bias}{easiness}"
    for easiness in ("", "-easiness")
    for bias in ("none", "additive", "multiplicative", "both", "weighted")
)
PLAIN_METHODS = (DEFAULT_METHOD, "mean", "median")
METHODS = (*PLAIN_METHODS, *PAPER_METHODS)
