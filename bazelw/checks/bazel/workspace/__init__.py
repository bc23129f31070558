"""Labels, globs, visibility and cycles in the workspace."""
