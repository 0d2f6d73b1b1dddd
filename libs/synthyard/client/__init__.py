"""`Client` and `AsyncClient`, put together from one module for each part of the domain."""
