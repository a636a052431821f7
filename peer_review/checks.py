"""System checks that name what a host project has left out."""
