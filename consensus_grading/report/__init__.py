"""Charts, and the stand-alone report that shows them."""
