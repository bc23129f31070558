"""buildifier, by which the tests judge the layout of an edit."""

from dev.lab import LAB, tools

PROGRAM = LAB / "buildifier/buildifier"


def install():
    tools.from_npm(PROGRAM, "@bazel/buildifier@8.2.1", "buildifier-linux_amd64")
