"""Measures bazelw beside bare Bazel. docs/performance.md gives the method and the figures."""
