"""Simulated self-paced learners, under our rule and under Open edX's, with the same learners writing the same reviews.

python benchmarks/self_paced.py [LEARNERS]

Arrivals fall off over four weeks. A third drop out after any number of their reviews, and half of those leave one open.
Learners err as in `simulate_class`. Our queue calls `consensus_grading.self_paced`, as the site does, and each grade
comes from a fit of the ratings in by the end of its day. Open edX gives out the oldest work that is short of three
reviews, under an 8-hour lease, and takes the median of the first three. Its optional "flexible" grading is off.
"""

import heapq
import sys
from bisect import bisect_left, insort
from collections import defaultdict
from itertools import islice

import numpy as np
import polars as pl

import consensus_grading
from consensus_grading import self_paced as rule
from consensus_grading.self_paced import DAY, HOUR, LEASE
from consensus_grading.simulation import SCALE, simulate_class

WEEKS, GRADED_BY = 4, 3
# Someone who has done their reviews and has no grade after this long is stuck.
TOO_LONG = 7 * DAY


class Course:
    """Learner n wrote work n. A subclass says where work stands in the queue, which to give, and when it is graded."""

    def __init__(self, learners, reviews_each, seed=0):
        self.random = random = np.random.default_rng(seed)
        known = simulate_class(learners, 1, seed=seed)
        self.quality = (known.truth["score"] / SCALE.span).to_list()
        self.bias, self.noise = known.raters["bias"].to_list(), (known.raters["noise"] / SCALE.span).to_list()
        self.arrival = np.sort(random.triangular(0, 0, WEEKS * 7 * DAY, learners)).tolist()
        leaves = random.random(learners) < 1 / 3
        self.writes = np.where(leaves, random.integers(0, reviews_each, learners), reviews_each).tolist()
        self.abandons = (leaves & (random.random(learners) < 0.5)).tolist()
        self.reviews_each, self.queue, self.place = reviews_each, [], {}
        self.scores, self.reviewers, self.seen = defaultdict(list), defaultdict(list), defaultdict(list)
        self.leases, self.finished_at, self.graded_at, self.ratings = defaultdict(int), {}, {}, []
        self.events = [(moment, "arrive", learner, learner) for learner, moment in enumerate(self.arrival)]

    def run(self):
        end = WEEKS * 7 * DAY + 2 * TOO_LONG
        while self.events and self.events[0][0] < end:
            self.now, action, learner, work = heapq.heappop(self.events)
            getattr(self, action)(learner, work)
        return self

    def later(self, delay, action, learner, work):
        heapq.heappush(self.events, (self.now + delay, action, learner, work))

    def arrive(self, learner, work):
        self.update(learner, work)
        self.later(self.random.exponential(HOUR), "ask", learner, work)

    def ask(self, learner, _work):
        will_write = len(self.seen[learner]) < self.writes[learner]
        if not (will_write or self.abandons[learner]):
            return
        work = self.choose(learner)
        if work is None:
            self.later(DAY, "ask", learner, learner)
            return
        self.seen[learner].append(work)
        self.reviewers[work].append(learner)
        self.leases[work] += 1
        self.update(learner, work)
        self.later(*((self.random.exponential(HOUR / 6), "submit") if will_write else (LEASE, "lapse")), learner, work)

    def lapse(self, learner, work):
        self.leases[work] -= 1
        self.update(learner, work)

    def submit(self, learner, work):
        lean = self.bias[learner]
        share = self.random.normal((1 - abs(lean)) * self.quality[work] + max(lean, 0), self.noise[learner])
        score = min(max(round(SCALE.span * share), 0), SCALE.span)
        self.scores[work].append(score / SCALE.span)
        self.ratings.append((self.now, work, learner, float(score)))
        self.lapse(learner, work)
        if len(self.seen[learner]) == self.reviews_each:
            self.finished_at[learner] = self.now
            self.update(learner, learner)
        else:
            self.ask(learner, learner)

    def update(self, _learner, work):
        if work in self.place:
            del self.queue[bisect_left(self.queue, self.place.pop(work))]
        if (priority := self.settle(work)) is not None:
            self.place[work] = (priority, work)
            insort(self.queue, self.place[work])

    def open_to(self, learner):
        return (entry for entry in self.queue if entry[1] != learner and entry[1] not in self.seen[learner])


class OpenEdx(Course):
    def settle(self, work):
        if len(self.scores[work]) >= GRADED_BY and work in self.finished_at:
            self.graded_at.setdefault(work, self.now)
        return self.arrival[work] if len(self.scores[work]) + self.leases[work] < GRADED_BY else None

    def choose(self, learner):
        if first := next(self.open_to(learner), None):
            return first[1]
        # With nothing short of reviews, any work is given out again.
        work = int(self.random.integers(bisect_left(self.arrival, self.now)))
        return None if work == learner or work in self.seen[learner] else work

    def grades(self):
        return {work: np.median(self.scores[work][:GRADED_BY]) * SCALE.span for work in self.graded_at}


class Ours(Course):
    def settle(self, work):
        rules = rule.Rules(self.reviews_each, min_reviews=2, longest_wait=7 * DAY)
        state = rule.Work(self.arrival[work], self.scores[work], self.leases[work], self.finished_at.get(work))
        if work not in self.graded_at and (moment := rule.ready_at(state, rules)) is not None:
            if moment <= self.now:
                self.graded_at[work] = self.now
            else:
                heapq.heappush(self.events, (moment, "look", work, work))
        return rule.priority(state, rules, is_ready=work in self.graded_at)

    def look(self, learner, work):
        if work not in self.graded_at:
            self.update(learner, work)

    def choose(self, learner):
        head = list(islice(self.open_to(learner), rule.SHORTLIST))
        partners = {rater for work in self.seen[learner] for rater in self.reviewers[work]}
        return head[rule.choose([(rank, self.reviewers[work]) for rank, work in head], partners)][1] if head else None

    def grades(self):
        """Reviews that come after the work's grade do not count."""
        ratings = pl.DataFrame(self.ratings, ["at", "submission", "rater", "score"], orient="row")
        graded = pl.DataFrame(list(self.graded_at.items()), ["submission", "graded_at"], orient="row")
        ratings = ratings.join(graded, "submission", "left").filter(
            ~(pl.col("at") > pl.col("graded_at")).fill_null(False)
        )
        grades = {}
        for (day,), works in graded.group_by(pl.col("graded_at") // DAY):
            so_far = ratings.filter(pl.col("at") < (day + 1) * DAY).select("submission", "rater", "score")
            fitted = consensus_grading.grade(so_far, SCALE).grades
            grades |= dict(fitted.join(works, "submission").select("submission", "grade").iter_rows())
        return grades


def measure(course):
    waits = np.array([course.graded_at.get(each, np.inf) - since for each, since in course.finished_at.items()])
    errors = np.array([grade - course.quality[work] * SCALE.span for work, grade in course.grades().items()])
    median, slow = np.quantile(waits, [0.5, 0.9], method="lower") / HOUR
    return (
        f"| {course.reviews_each} | {type(course).__name__} | {len(course.ratings):,} | {median:.2f} | {slow:.2f} "
        f"| {np.mean(waits > TOO_LONG):.3%} | {np.isinf(waits).sum():,} | {np.sqrt(np.mean(errors**2)):.3f} |"
    )


if __name__ == "__main__":
    print("| Each writes | Rule | Reviews | Median wait, h | 90th percentile | Stuck | Never graded | RMSE, of 20 |")
    for each in (3, 5):
        for kind in (OpenEdx, Ours):
            print(measure(kind(int(sys.argv[1]) if sys.argv[1:] else 100_000, each).run()), flush=True)
