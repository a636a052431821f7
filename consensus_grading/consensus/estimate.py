"""What every method says about the work and the raters, on a scale from 0 to 1."""

from dataclasses import dataclass

from consensus_grading.consensus.arrays import Floats

Z_90 = 1.6448536269514722  # A 90% interval reaches this many standard deviations each way.


@dataclass(frozen=True)
class Estimate:
    # Per item
    quality: Floats
    variance: Floats
    # Per review: a score is expected at `offset + slope * quality`, give or take the root of `scatter`.
    offset: Floats
    slope: Floats
    scatter: Floats
    # Per rater
    bias: Floats
    bias_variance: Floats
    competence: Floats
    # Per assignment
    noise: Floats
    # Per review: what is added to a score that lies implausibly far below the others.
    relief: Floats | float = 0.0
    # How far grades go from the plain mean to what the lines above imply.
    trust: float = 1.0
