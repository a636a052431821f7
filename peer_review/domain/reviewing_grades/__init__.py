"""The grade that a student gets for their reviews."""
