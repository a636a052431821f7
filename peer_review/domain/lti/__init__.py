"""Launches from learning platforms, their rosters, and the grades that go back."""
