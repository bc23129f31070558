"""Files, processes, the environment and stderr. Nothing here knows Bazel."""
