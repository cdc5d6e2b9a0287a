"""Finding fixtures, running them on workers and reporting."""
