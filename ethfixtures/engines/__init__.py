"""What executes a fixture: the built-in engine, py-evm, or your own."""
