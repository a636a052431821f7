"""Rating tables in, gradebooks out."""

from consensus_grading.files.options import ReadOptions
from consensus_grading.files.ratings import RatingsFile, read_ratings, read_staff
from consensus_grading.files.roster import read_roster
from consensus_grading.files.tables import TableFile, read_table
from consensus_grading.files.writing import write_csv

__all__ = [
    "RatingsFile",
    "ReadOptions",
    "TableFile",
    "read_ratings",
    "read_roster",
    "read_staff",
    "read_table",
    "write_csv",
]
