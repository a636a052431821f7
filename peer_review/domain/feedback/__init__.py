"""What follows grading: appeals, responses to reviews, and the reviewing grade."""
