"""Who reviews whose work.

Reviews are dealt to the work that has fewest. Those that nobody has opened are then moved until the counts are level
and the raters are connected. The same steps serve a whole class at its deadline and one student who comes late.
"""

import heapq
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice

Pair = tuple[int, int]  # rater, work

# How many candidates a repair looks at. It covers a small class whole, and keeps a large one linear.
SEARCH = 60


@dataclass(frozen=True)
class Pool:
    """Raters and work that may meet. Keys are the caller's."""

    works: Sequence[int]
    # How many more reviews each rater is to do.
    owed: Mapping[int, int]
    # Pairs never to make: one's own work, must-not pairs, and reviews that were given up.
    barred: Iterable[Pair] = ()
    # Reviews that are done or begun, and those that are allocated but may still move to other work.
    fixed: Sequence[Pair] = ()
    movable: Sequence[Pair] = ()
    # How many reviews beyond their share each rater may be asked for.
    spare: Mapping[int, int] = field(default_factory=dict)
    # Only the order matters, and the unknown count as middling.
    competence: Mapping[int, float] = field(default_factory=dict)
    # Pairs to make first and to part last: those who met over an earlier version of the work.
    preferred: Sequence[Pair] = ()


@dataclass(frozen=True)
class Allocation:
    added: list[Pair]
    # A movable pair, and the work that its rater reviews instead.
    moved: dict[Pair, int]
    # Beyond the rater's share, for work that would otherwise have too few.
    extra: list[Pair]


def allocate(pool: Pool, wanted: int, seed: int | None = None) -> Allocation:
    """Give raters the reviews they owe, as evenly as can be, and seek `wanted` reviewers for each piece of work."""
    table = _Table(pool, random.Random(seed))
    table.deal(table.reunite(pool.owed, wanted))
    table.level()
    table.strengthen()
    table.connect(pool.fixed)
    before, left = set(pool.movable), defaultdict(list)
    for rater, work in pool.movable:
        if rater not in table.movable[work]:
            left[rater].append(work)
    added, moved = [], {}
    for work, raters in table.movable.items():
        for rater in raters:
            if (rater, work) in before:
                continue
            if left.get(rater):
                moved[rater, left[rater].pop()] = work
            else:
                added.append((rater, work))
    return Allocation(added, moved, table.ask_favours(pool.spare, wanted))


def _thirds(competence: Mapping[int, float]) -> dict[int, int]:
    """-1, 0 or 1. Finer ranks would pair the same best and worst raters again and again, and split the class."""
    values = sorted(competence.values())
    if not values:
        return {}
    low, high = values[len(values) // 3], values[-1 - len(values) // 3]
    return {rater: (value > high) - (value < low) for rater, value in competence.items()}


class _Table:
    """An allocation in the making."""

    def __init__(self, pool: Pool, chance: random.Random) -> None:
        self.random = chance
        self.tier = _thirds(pool.competence)
        self.count = dict.fromkeys(chance.sample(pool.works, len(pool.works)), 0)
        self.strength = dict.fromkeys(self.count, 0)
        self.movable: dict[int, list[int]] = {work: [] for work in self.count}
        self.taken = {*pool.barred, *pool.fixed}
        self.preferred = dict.fromkeys(pool.preferred)
        for rater, work in pool.fixed:
            self.count[work] += 1
            self.strength[work] += self.tier.get(rater, 0)
        for rater, work in pool.movable:
            self.add(rater, work)

    def add(self, rater: int, work: int) -> None:
        self.taken.add((rater, work))
        self.movable[work].append(rater)
        self.count[work] += 1
        self.strength[work] += self.tier.get(rater, 0)

    def move(self, rater: int, source: int, target: int) -> None:
        self.taken.remove((rater, source))
        self.movable[source].remove(rater)
        self.count[source] -= 1
        self.strength[source] -= self.tier.get(rater, 0)
        self.add(rater, target)

    def mover(self, source: int, target: int) -> int | None:
        """A rater who could review `target` in place of `source`, and leaves the two most alike in strength."""
        gap = self.strength[source] - self.strength[target]
        free = [rater for rater in self.movable[source] if (rater, target) not in self.taken]

        def cost(rater: int) -> tuple[int, int]:
            parted = ((rater, source) in self.preferred) - ((rater, target) in self.preferred)
            return parted, abs(gap - 2 * self.tier.get(rater, 0))

        return min(free, key=cost, default=None)

    def reunite(self, owed: Mapping[int, int], wanted: int) -> dict[int, int]:
        """Make the preferred pairs that fit, and return what is owed after that."""
        left = dict(owed)
        for rater, work in self.preferred:
            if left.get(rater, 0) > 0 and self.count[work] < wanted and (rater, work) not in self.taken:
                self.add(rater, work)
                left[rater] -= 1
        return left

    def deal(self, owed: Mapping[int, int]) -> None:
        """In rounds, the steadiest raters first, each to the work with the fewest and least steady reviewers."""
        raters = [rater for rater, count in owed.items() if count > 0]
        for turn in range(max(owed.values(), default=0)):
            raters = [rater for rater in raters if owed[rater] > turn]
            self.random.shuffle(raters)
            raters.sort(key=lambda rater: -self.tier.get(rater, 0))
            queue: list[int] = []
            for rater in raters:
                if (work := self.take(queue, rater)) is None:
                    queue = sorted(self.count, key=lambda work: (-self.count[work], -self.strength[work]))
                    work = self.take(queue, rater)
                if work is not None:
                    self.add(rater, work)

    def take(self, queue: list[int], rater: int) -> int | None:
        """The last work in the queue that the rater may review."""
        for place in range(len(queue) - 1, -1, -1):
            if (rater, queue[place]) not in self.taken:
                return queue.pop(place)
        return None

    def level(self) -> None:
        """Pass reviews from work that has two more than another, directly or by way of a third."""
        givers: dict[int, list[int]] = defaultdict(list)
        for work, raters in self.movable.items():
            if raters:
                givers[self.count[work]].append(work)

        def having(least: int) -> Iterator[int]:
            counts = sorted((count for count in givers if count >= least), reverse=True)
            return islice(chain.from_iterable(reversed(givers[count]) for count in counts), SEARCH)

        def relist(work: int, was: int) -> None:
            # From the end, where `having` found it.
            listed = givers[was]
            if work in listed[-SEARCH:]:
                del listed[listed.index(work, max(len(listed) - SEARCH, 0))]
            if self.movable[work]:
                givers[self.count[work]].append(work)

        most = max(givers, default=0)
        needy = [(count, place, work) for place, (work, count) in enumerate(self.count.items()) if count < most - 1]
        heapq.heapify(needy)
        while needy:
            _, place, work = heapq.heappop(needy)
            least = self.count[work] + 2
            rich = [giver for giver in having(least) if self.count[giver] >= least]
            if rich and (giver := self.pass_on(rich, having(0), work)) is not None:
                relist(giver, self.count[giver] + 1)
                heapq.heappush(needy, (self.count[work], place, work))
                # The richest work may have had nobody to send, and the one that gave instead is now short itself.
                if self.count[giver] < most - 1:
                    heapq.heappush(needy, (self.count[giver], place, giver))

    def pass_on(self, rich: list[int], others: Iterable[int], target: int) -> int | None:
        """Move one review towards `target`, and return the work that has one fewer."""
        for giver in rich:
            if (rater := self.mover(giver, target)) is not None:
                self.move(rater, giver, target)
                return giver
        for middle in others:
            if (second := self.mover(middle, target)) is not None:
                for giver in rich:
                    if (first := self.mover(giver, middle)) is not None:
                        self.move(second, middle, target)
                        self.move(first, giver, middle)
                        return giver
        return None

    def strengthen(self) -> None:
        """Trade a more competent rater in wherever barred pairs have left only erratic ones."""
        weak = [work for work, count in self.count.items() if count > 1 and self.strength[work] == -count]
        hosts = [work for work, raters in self.movable.items() if raters and self.strength[work] >= 0] if weak else []
        for work in weak:
            for host in self.random.sample(hosts, min(len(hosts), SEARCH)):
                leaving, coming = self.mover(work, host), self.mover(host, work)
                if leaving is None or coming is None or (gain := self.tier.get(coming, 0) + 1) == 0:
                    continue
                parts = (leaving, work) in self.preferred or (coming, host) in self.preferred
                if not parts and self.strength[host] - gain > -self.count[host]:
                    self.move(leaving, work, host)
                    self.move(coming, host, work)
                    break

    def connect(self, fixed: Sequence[Pair]) -> None:
        """Join every group of raters to the largest, by trading a review that the group can spare."""
        leader = {work: work for work in self.count}
        first_work: dict[int, int] = {}

        def group(work: int) -> int:
            while leader[work] != work:
                leader[work] = leader[leader[work]]
                work = leader[work]
            return work

        def closes_cycle(rater: int, work: int) -> bool:
            if first_work.setdefault(rater, work) == work:
                return False
            one, other = group(work), group(first_work[rater])
            leader[one] = other
            return one == other

        for pair in fixed:
            closes_cycle(*pair)
        spare = [(r, work) for work, raters in self.movable.items() for r in raters if closes_cycle(r, work)]
        members: dict[int, list[int]] = defaultdict(list)
        for work in self.count:
            members[group(work)].append(work)
        if len(members) < 2:
            return
        main = max(members, key=lambda key: len(members[key]))
        hosts = sorted(members[main], key=lambda work: not self.movable[work])
        joined = {main}
        for rater, work in spare:
            if group(work) not in joined and self.trade(rater, work, hosts):
                joined.add(group(work))
                hosts.append(hosts.pop(0))

    def trade(self, rater: int, work: int, hosts: list[int]) -> bool:
        open_to = [host for host in hosts[:SEARCH] if (rater, host) not in self.taken]
        partners = [(r, host) for host in open_to for r in self.movable[host] if (r, work) not in self.taken]
        if partners:
            tier = self.tier.get(rater, 0)
            other, host = min(partners, key=lambda pair: abs(self.tier.get(pair[0], 0) - tier))
            self.move(other, host, work)
            self.move(rater, work, host)
            return True
        # Everyone there has begun, so nobody can come back in return. A favour makes up for it.
        if open_to and not self.movable[open_to[0]] and self.count[work] > 2:
            self.move(rater, work, open_to[0])
            return True
        return False

    def ask_favours(self, spare: Mapping[int, int], wanted: int) -> list[Pair]:
        """For the work with fewest reviews first, from the raters who have been asked least."""
        helpers = [(-count, self.random.random(), rater) for rater, count in spare.items() if count > 0]
        heapq.heapify(helpers)
        favours = []
        for reached in range(wanted):
            for work in [work for work, count in self.count.items() if count == reached]:
                passed = []
                while helpers and (helpers[0][-1], work) in self.taken:
                    passed.append(heapq.heappop(helpers))
                if helpers:
                    left, order, rater = heapq.heappop(helpers)
                    self.add(rater, work)
                    favours.append((rater, work))
                    if left < -1:
                        passed.append((left + 1, order, rater))
                for entry in passed:
                    heapq.heappush(helpers, entry)
        return favours
