"""Failed tests. A test may print anything, so each check looks for Bazel's part in the failure."""
