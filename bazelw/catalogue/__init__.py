"""Loads the remedies: those that ship with bazelw, and a team's own."""
