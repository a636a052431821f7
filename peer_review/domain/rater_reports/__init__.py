"""What a run says about its raters, and the methods side by side."""
