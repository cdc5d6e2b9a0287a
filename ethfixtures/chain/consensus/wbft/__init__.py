"""WBFT, the consensus of StableNet."""
