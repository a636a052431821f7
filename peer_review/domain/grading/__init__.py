"""Runs of the method, their results, and the explanation of each."""
