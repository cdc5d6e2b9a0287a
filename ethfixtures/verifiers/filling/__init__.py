"""Computing what a fixture should expect. Like verifying, it is pure."""
