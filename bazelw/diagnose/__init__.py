"""From bytes to failures, and from failures to diagnoses."""
