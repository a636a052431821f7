"""Each student's grade, and its release."""
