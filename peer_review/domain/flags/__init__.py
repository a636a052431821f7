"""The analysis of comments, and what staff do about its flags."""
