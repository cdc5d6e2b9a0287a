"""Spreading a run over supervised processes."""
