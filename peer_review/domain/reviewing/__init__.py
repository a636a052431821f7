"""A peer review that runs in the product, from its set-up until grading closes."""
