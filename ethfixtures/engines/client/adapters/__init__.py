"""How each family of clients is called, and how its answers are read."""
