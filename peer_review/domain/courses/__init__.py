"""Courses, from their making to their deletion."""
