"""Writes docs/remedies.md from the catalogue."""

import itertools
from pathlib import Path

from bazelw.catalogue import builtin
from bazelw.cli.remedies import in_general, level_of

PAGE = Path(__file__).resolve().parents[1] / "docs/remedies.md"
THEMES = {
    "android": "Android",
    "apple": "Apple platforms",
    "toolchain": "C++ rules and toolchains",
    "command": "The command line",
    "compile": "Compiles",
    "containers": "Container images",
    "deps": "Missing deps",
    "go": "Go",
    "host": "This machine",
    "imports": "Missing imports",
    "java": "Java, Kotlin and Maven",
    "js": "JavaScript and TypeScript",
    "link": "Links",
    "migration": "Moving to Bazel 8 and 9",
    "modules": "Modules and lock files",
    "network": "Downloads",
    "outputs": "Actions and their outputs",
    "platform": "Toolchains and platforms",
    "python": "Python",
    "remote": "Remote services",
    "repositories": "Fetching repositories",
    "resources": "Memory, disk and the server",
    "rules": "Other rule sets",
    "rust": "Rust",
    "starlark": "Your own BUILD and .bzl files",
    "upstream": "Inside a dependency",
    "version": "Bazel's version",
    "windows": "Windows (saved logs)",
    "tests": "Tests",
    "workspace": "The workspace",
}
INTRODUCTION = """\
# The catalogue

`bazelw remedies ID` shows one remedy at length. `python -m dev.catalogue_page` writes this page.

| level | meaning |
| --- | --- |
| `auto` | applied once its check passes |
| `ask` | applied after a yes at a terminal, or when the [settings](settings.md) promote it; otherwise advice |
| `safe-edit`, `unsafe-edit` | [an edit](edits.md), where its place is certain; otherwise advice |
| `advice` | explained, never applied |

Every `auto` fix has a test in which real Bazel fails and then succeeds. So has every `ask` fix but `tls-untrusted`,
which needs a certificate in the system's store. [The limits](../README.md#limits) say what is tested against logs only.
"""


def render():
    lines = [INTRODUCTION]
    for theme, remedies in itertools.groupby(builtin.load(), lambda remedy: remedy.theme):
        lines += [f"## {THEMES[theme]}\n", "| id | level | failure |", "| --- | --- | --- |"]
        for remedy in remedies:
            title = in_general(remedy, remedy.title).replace("<", "&lt;").replace("__", r"\_\_")
            lines.append(f"| `{remedy.id}` | {level_of(remedy)} | {title} |")
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(render())
