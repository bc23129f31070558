"""Looks at what a failed build left on this machine, and tries things with its compiler."""
