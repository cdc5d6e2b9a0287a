"""Which cases run, and which failures are known."""
