"""Staff grade a few submissions themselves: which ones, what that changed, and what it says of the method."""
