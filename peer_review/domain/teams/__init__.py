"""Forming teams, and team-mates' ratings of each other."""
