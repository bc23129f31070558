"""The rules for rc files that differ between releases, held against what Bazel announces."""

import re

from bazelw.bazel.invocation import Invocation
from bazelw.bazel.locate import Search
from bazelw.bazel.rc import RcFiles
from tests.real.conftest import on

CONDITIONS = [">=9.0.0", "<9.0.0"]


@on("6.5.0", "8.7.0", "9.0.0")
def test_the_same_lines_are_in_force(real, monkeypatch):
    imports = [
        f"try-import-if-bazel-version {condition} %workspace%/{n}.rc\n" for n, condition in enumerate(CONDITIONS)
    ]
    sections = [f"{name} --build_metadata=mark={name}\n" for name in ("test", "build", "common", "query", "fetch")]
    real.write({f"{name}.rc": f"common --build_metadata=mark={name}" for name in (*range(len(CONDITIONS)), "variable")})
    real.write({".bazelrc": "".join([*imports, *sections])})
    real.env["BAZELRC"] = "variable.rc"
    monkeypatch.setenv("BAZELRC", "variable.rc")
    monkeypatch.chdir(real.root)
    monkeypatch.setenv("BAZELW_BAZEL", str(real.launcher))
    bazel = Search(str(real.root), []).choose()
    for command in ("fetch", "cquery", "aquery", "query"):
        announced = real.plain(command, "--announce_rc").stderr
        invocation = Invocation.parse([command])
        ours = RcFiles(invocation, str(real.root), bazel.label).in_force(invocation).values("build_metadata")
        assert "mark=common" in ours
        assert ours == re.findall(r"mark=\w+", announced), command
