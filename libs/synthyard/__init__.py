"""Synthyard."""
