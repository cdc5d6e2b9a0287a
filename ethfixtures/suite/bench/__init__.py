"""Measuring an engine's gas throughput."""
