"""Minimal edits: functions from a parsed file to its new bytes, and the draft that collects them."""
