"""What Bazel 8 and 9 no longer have: built-in rules, old labels, and WORKSPACE."""
