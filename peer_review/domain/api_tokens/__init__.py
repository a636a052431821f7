"""API tokens, and what their holders can reach."""
