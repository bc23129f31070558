"""The files of a workspace: its tree, Starlark syntax, modules, and edits."""
