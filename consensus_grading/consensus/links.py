"""Which raters can be compared, because a chain of shared submissions joins them."""

import numpy as np

from consensus_grading.consensus.arrays import Codes


def linked_groups(rater: Codes, item: Codes) -> Codes:
    """The connected component of each review, numbered from zero.

    By hooking and pointer jumping, since importing SciPy's version would take longer than grading a class.
    """
    if not len(rater):
        return rater
    one_item = np.empty(rater.max() + 1, np.intp)
    one_item[rater] = item
    root, left, right = np.arange(item.max() + 1), item, one_item[rater]
    while (apart := left != right).any():
        left, right = left[apart], right[apart]
        np.minimum.at(root, np.maximum(left, right), np.minimum(left, right))
        while ((above := root[root]) != root).any():
            root = above
        left, right = root[left], root[right]
    group = root[item]
    return (np.cumsum(np.bincount(group) > 0) - 1)[group]
