"""Holding what a fixture spells out against what was found, whatever the format."""
