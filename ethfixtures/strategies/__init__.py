"""Hypothesis strategies for Ethereum's data."""
