"""Switches off each part of the default method in turn. Errors are shares of the plain mean's.

The bounds and the exceptions are there for common sense, which the property tests hold: here they should cost little.
"""

import numpy as np
from graded_classes import against_mean, geometric_mean, in_interval, real_classes, simulated, unchecked

from consensus_grading import Priors
from consensus_grading.simulation import WORLDS

DRAWS, NONE, CERTAIN = 10, 1e-300, 1e12
WITHOUT = {
    "nothing": {},
    "bias": {"bias_share": 0, "bias_share_weight": CERTAIN},
    "competence": {"competence_weight": CERTAIN},
    "flat raters": {"flat_share": NONE},
    "fade": {"fade": 1e-6},
    "lean": {"lean": 0},
    "class step": {"max_class_step": 0},
    "easiness": {"easiness_weight": CERTAIN},
    "exceptions": {"exception_share": NONE},
    "course level": {"course_level": 0},
    "assignment level": {"assignment_level": 0},
    "slope": {"assignment_slope": 0},
    "selection": {"selection": 0},
    "staff noise": {"staff_noise": 0},
    "bounds": dict.fromkeys(("max_above_scores", "max_class_step", "max_carry_over", "max_first_move"), 1),
}


def figures(real, made, priors):
    alone = [course.graded(priors=priors) for course in real]
    checked = [np.mean([against_mean(rest) for rest in unchecked(course, DRAWS, priors=priors)]) for course in real]
    return (
        geometric_mean([against_mean(grades) for grades in alone]),
        max(map(against_mean, alone)),
        geometric_mean(checked),
        geometric_mean([against_mean(course.graded(priors=priors)) for course in made]),
        min(map(in_interval, alone)),
    )


if __name__ == "__main__":
    real = list(real_classes())
    made = [simulated(world, assignments=count) for world in WORLDS for count in (1, 6)]
    print(f"{'without':18}    real   worst   tenth  simulated  least inside")
    for part, changes in WITHOUT.items() if real else ():
        print(f"{part:18}" + "{:8.3f}{:8.3f}{:8.3f}{:11.3f}{:14.0%}".format(*figures(real, made, Priors(**changes))))
