"""Assignments, their rubrics and their rules."""
