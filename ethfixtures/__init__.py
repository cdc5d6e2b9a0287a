"""Load Ethereum's JSON test fixtures and verify them."""
