"""Taking in ratings, staff grades and rosters from files and from learning platforms."""
