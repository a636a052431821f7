"""Ways into a course: invitations, the join link, and accounts."""
