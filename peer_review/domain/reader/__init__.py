"""Showing handed-in work on the page, and comments on places in it."""
