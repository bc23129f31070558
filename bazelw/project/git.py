"""What Git knows of a workspace."""

from __future__ import annotations

import os

from bazelw.system import files, process


def is_bisecting(root: str) -> bool:
    """In the workspace's repository, or in one of which that is a submodule."""
    folder = root
    while True:
        git_folder = os.path.join(folder, ".git")
        if link := files.read_text(git_folder).removeprefix("gitdir:").strip():  # A worktree, or a submodule.
            git_folder = os.path.join(folder, link)
        if files.exists(f"{git_folder}/BISECT_START"):
            return True
        is_outermost = os.path.isdir(f"{folder}/.git")
        if is_outermost or folder == (folder := os.path.dirname(folder)):
            return False


def ignores(root: str, path: str) -> bool:
    """Whether a file is kept out of the repository, as secrets and local settings are."""
    return process.run(["git", "check-ignore", "--quiet", "--", path], seconds=5, cwd=root).ok
