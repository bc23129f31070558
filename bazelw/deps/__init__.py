"""Finds the rule that has what another lacks, and whether that one may depend on it."""
