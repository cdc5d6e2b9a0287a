"""A go-stablenet node as an engine, through its offline commands on a temporary data folder."""
