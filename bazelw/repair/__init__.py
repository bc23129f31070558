"""The loop of attempts, consent, and remembered fixes."""
