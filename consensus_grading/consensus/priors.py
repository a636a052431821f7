"""What the default method assumes before it sees a course. docs/method.md places each figure in its equation."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Priors:
    """Distances are shares of the scale. A weight is the number of observations that a prior counts for."""

    # Raters
    noise: float = 0.1  # the standard deviation of scores for one piece of work, with the weight of one review
    bias_share: float = 0.25  # of that variance, which repeats from one of a rater's reviews to the next
    bias_share_weight: float = 20  # raters
    competence_weight: float = 8  # reviews, for a rater being as competent as the class
    flat_share: float = 0.05  # of raters give full marks to everything, and as many give the lowest
    fade: float = 0.15  # Bias fades to nothing over this distance from the end of the scale that it favours.
    weighting: float = 0.6  # 1 where bias is France's linearly weighted kind, and 0 where it is additive
    weighting_deviation: float = 0.5
    lean: float = 10  # scales how far weighted biases leave the average rater below the truth

    # Work
    class_weight: float = 0.4  # reviews, at most, for work being as good as its class
    exception_share: float = 0.02  # of work, and of staff grades, has nothing to do with the rest of the class
    easiness_weight: float = 4  # reviews, for work being as easy to grade as the rest

    # Standard deviations of the gap between staff and peers
    course_level: float = 0.04
    assignment_level: float = 0.03
    assignment_slope: float = 0.2
    grader_level: float = 0.025
    selection: float = 1  # what weak or strong picks do not share with their class, for each unit of their distance
    staff_noise: float = 0.095  # what is left for one piece of work, however many peers rate it
    staff_weight: float = 3  # checks, for `staff_noise` and against carry-over

    # Bounds that keep a grade defensible, whatever the posterior says
    max_above_scores: float = 0.03  # how far peers alone can put a grade above its highest score
    max_class_step: float = 0.05
    max_carry_over: float = 0.05  # from the checks of other assignments
    max_first_move: float = 0.015  # from one check in a course. Two move it four times as far, and so on.
