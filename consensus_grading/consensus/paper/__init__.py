"""The maximum likelihood models of France, "Consensus Ratings: Reconceptualizing Additive Bias".

Equation numbers in this package are the paper's. docs/research.md is the manual.
"""

from consensus_grading.consensus.paper.fit import Fit, Options, fit_model
from consensus_grading.consensus.paper.methods import comparison_table, estimate, fit_all

__all__ = ["Fit", "Options", "comparison_table", "estimate", "fit_all", "fit_model"]
