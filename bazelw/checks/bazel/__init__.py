"""Checks of what goes wrong in Bazel itself, in any language."""
