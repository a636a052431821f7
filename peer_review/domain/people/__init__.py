"""The people in a course, and their ways into it."""
