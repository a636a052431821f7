"""Submissions, their authors, and what raters said of them."""
