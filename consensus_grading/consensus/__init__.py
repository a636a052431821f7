"""From ratings to grades: scales, estimators, spot checks and rater diagnostics."""
