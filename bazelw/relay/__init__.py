"""The child process, its terminal or pipes, and signals."""
