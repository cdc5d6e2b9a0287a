"""One pure verifier for each fixture format."""
