"""Finds the compile or link that failed, and makes trials with its compiler."""
