"""Jobs: their specs, their queue and their attempts."""
