"""What a suite reaches, and which wrong rules it would notice."""
