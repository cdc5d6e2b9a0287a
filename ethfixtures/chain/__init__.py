"""Validating and applying transactions and blocks."""
