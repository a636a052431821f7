"""Which raters can be compared, because a chain of shared submissions joins them."""

import numpy as np

from consensus_grading.consensus.arrays import Codes


def linked_groups(rater: Codes, item: Codes) -> Codes:
    """The group of each review, numbered from zero."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    if not len(rater):
        return rater
    raters = rater.max() + 1
    size = raters + item.max() + 1
    links = coo_array((np.ones(len(rater), bool), (rater, item + raters)), shape=(size, size))
    group: Codes = connected_components(links, directed=False)[1][rater].astype(np.intp)
    return group
