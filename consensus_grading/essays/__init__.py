"""A second opinion on essays, learned from their scores. It is never the grade."""
