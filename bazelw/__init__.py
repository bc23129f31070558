"""A drop-in `bazel` that mends or explains known build failures."""
