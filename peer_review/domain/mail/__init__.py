"""Mail to the people in a course."""
