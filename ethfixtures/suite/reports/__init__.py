"""Writing results down: for a terminal, as JSON lines, as JUnit XML and as HTML."""
