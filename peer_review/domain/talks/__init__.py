"""Live talks and posters: nothing is handed in, and the audience rates each one by name."""
