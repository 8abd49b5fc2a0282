"""An audit's results as HTML and as metrics."""
