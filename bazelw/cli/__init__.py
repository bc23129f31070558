"""The entry points, and one module for each command of our own."""
