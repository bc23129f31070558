import subprocess

import pytest

from bazelw.model.change import EditFile
from bazelw.report import patch

CHANGES = {
    "plain": (b"a\nb\n", b"a\nx\nb\n"),
    "new/file": (None, b"a\n"),
    "empty": (b"", b"a\n"),
    "crlf": (b"a\r\nb\r\n", b"a\r\nx\r\nb\r\n"),
    "no newline": (b"a", b"a\nb"),
    "bom-and-latin-1": (b"\xef\xbb\xbf# \xe9\x0c\n", b"\xef\xbb\xbfx\n# \xe9\x0c\n"),
    'odd "name"\t\\ é': (b"-- a\n", b"++ b\n"),
}


@pytest.mark.parametrize("repository", ["", "workspace", "."])
def test_git_applies_it_in_the_workspace(tmp_path, repository):
    root = tmp_path / "workspace"
    root.mkdir()
    if repository:
        subprocess.run(["git", "init", "-q", tmp_path / repository], check=True)
    for name, (before, _) in CHANGES.items():
        if before is not None:
            (root / name).write_bytes(before)
    edits = [EditFile(str(root / name), *change) for name, change in CHANGES.items()]
    subprocess.run(["git", "apply"], input=patch.unified(edits, str(root)), cwd=root, check=True)
    assert [(root / name).read_bytes() for name in CHANGES] == [after for _, after in CHANGES.values()]


def test_the_outline_shows_each_kind_of_file_before_a_second_line_of_any():
    edits = [
        EditFile("/w/a/BUILD", b"old()\n", b"load(a)\nload(b)\n]\n]\n"),
        EditFile("/w/b/BUILD.bazel", b"", b"  load(a)\r\n"),
        EditFile("/w/MODULE.bazel", None, b"bazel_dep()\n"),
    ]
    assert patch.outline(edits, "/w") == patch.Outline(
        ["a/BUILD", "b/BUILD.bazel", "MODULE.bazel"], 6, 1, ["+ load(a)", "+ bazel_dep()", "+ load(b)", "- old()"]
    )


def test_a_small_patch_is_shown_whole_and_in_order():
    edit = EditFile("/w/BUILD", b"    deps = [a],\n", b"    deps = [\n        a,\n    ],\n")
    assert patch.outline([edit], "/w").lines == ["- deps = [a],", "+ deps = [", "+     a,", "+ ],"]
