"""From the bytes that Bazel printed to failures."""
