"""Who rated what: the scores, and the groups over which the model sums them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from consensus_grading.consensus.arrays import TINY, Floats, Groups, Mask
from consensus_grading.consensus.links import linked_groups


@dataclass(frozen=True)
class Reviews:
    score: Floats  # per review, from 0 to 1
    by_item: Groups
    by_rater: Groups
    items_by_assignment: Groups
    is_sample: Mask  # per item. Practice samples show how raters mark, but are not the class's work.

    @cached_property
    def by_assignment(self) -> Groups:
        return Groups(self.items_by_assignment.code[self.by_item.code])

    @cached_property
    def by_component(self) -> Groups:
        """Reviews that a chain of shared work connects. Nothing compares one component with another."""
        return Groups(linked_groups(self.by_rater.code, self.by_item.code))

    @cached_property
    def items_by_class(self) -> Groups:
        """A class is the work of one assignment in one component."""
        component = np.empty(len(self.is_sample), np.intp)
        component[self.by_item.code] = self.by_component.code
        key = self.items_by_assignment.code * len(self.by_component.sizes) + component
        return Groups(np.unique(key, return_inverse=True)[1])

    @cached_property
    def in_class(self) -> Floats:
        """Each item's weight in its class's average. Samples count only where there is nothing else."""
        return np.where(self.is_sample, TINY, 1)

    def class_mean(self, per_item: Floats) -> Floats:
        """For each item, the mean over its class."""
        return self.items_by_class.each(self.items_by_class.mean(per_item, self.in_class))
