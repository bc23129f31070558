"""What we know of Bazel: arguments, rc files, workspaces, versions and installs."""
