"""A drop-in `bazel` that fixes or explains known build failures."""

__version__ = "0.2.0"
