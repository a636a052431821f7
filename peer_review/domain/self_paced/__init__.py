"""Peer review without dates: work is handed out on demand, and each learner is graded when their turn is done."""
