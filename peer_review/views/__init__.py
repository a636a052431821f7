"""The pages. Addresses under `courses/<course>/my/` are for students, and the rest of a course is for staff."""
