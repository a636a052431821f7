"""Where the addresses of a course begin. Those under `my/` are for students, and the rest are for staff."""

COURSE = "courses/<slug:course>/"
ASSIGNMENT = COURSE + "assignments/<int:assignment>/"
MY_ASSIGNMENT = COURSE + "my/<int:assignment>/"
