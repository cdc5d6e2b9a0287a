"""The instructions that reach beyond the stack. Each takes the frame that runs it."""
