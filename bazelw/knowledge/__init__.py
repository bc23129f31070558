"""What is known of Bazel's releases and of the rule sets, as tables. The running Bazel outranks them."""
