"""The checks, laid out as remedies/ is. Each confirms or refutes a suspicion, and has no words of its own."""
