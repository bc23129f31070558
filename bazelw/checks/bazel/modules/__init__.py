"""Modules, their versions and extensions, and failures inside a dependency."""
