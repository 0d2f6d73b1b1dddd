"""Workers: the two engines, and the processes that serve a pool."""
