"""Measurements against peers and against known truth. `make bench` runs them."""
