"""A program that speaks the `statetest` and `blocktest` protocol of geth, as an engine."""
