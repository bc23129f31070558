"""Whose failure it is."""

import pytest

from bazelw.model.failure import Failure
from bazelw.model.owner import OwnerKind
from bazelw.parse.ownership import attributed, owner_of_path
from bazelw.parse.parser import parse


def first_failure(log):
    return next(message for message in parse(log.encode(), is_saved_log=True) if isinstance(message, Failure))


@pytest.mark.parametrize(
    ("path", "kind", "name", "module"),
    [
        ("/w/pkg/BUILD", OwnerKind.WORKSPACE, "the workspace", ""),
        ("/o/external/rules_go+/go/def.bzl", OwnerKind.DEPENDENCY, "rules_go", "rules_go"),
        ("/o/external/rules_go~0.50.1/go/def.bzl", OwnerKind.DEPENDENCY, "rules_go", "rules_go"),
        ("C:\\b\\external\\rules_go~\\go\\def.bzl", OwnerKind.DEPENDENCY, "rules_go", "rules_go"),
        ("external/zlib/zutil.c", OwnerKind.DEPENDENCY, "@zlib", ""),
        ("/o/external/+_repo_rules2+zlib/BUILD", OwnerKind.DEPENDENCY, "@zlib", ""),
        ("/o/external/+http_archive+zlib/BUILD", OwnerKind.DEPENDENCY, "@zlib", ""),
        ("/o/external/gazelle++go_deps+org_x/BUILD", OwnerKind.GENERATED, "@org_x", "gazelle"),
        ("/o/external/_main~tables~prices/BUILD", OwnerKind.GENERATED, "@prices", ""),
        ("/o/external/bazel_tools/tools/cpp/BUILD", OwnerKind.BAZEL, "Bazel", ""),
        ("/virtual_builtins_bzl/common/cc/cc_library.bzl", OwnerKind.BAZEL, "Bazel", ""),
        ("/o/external/local_config_cc/BUILD", OwnerKind.MACHINE, "@local_config_cc", ""),
    ],
)
def test_paths(path, kind, name, module):
    owner = owner_of_path(path)
    assert (owner.kind, str(owner), owner.module) == (kind, name, module)


def test_a_folder_named_external_may_be_the_workspaces_own(tmp_path):
    root = f"{tmp_path}/external/shop"
    (tmp_path / "external/shop/out").mkdir(parents=True)
    (tmp_path / "external/shop/out/DO_NOT_BUILD_HERE").touch()
    assert owner_of_path(f"{root}/third_party/external/zlib/BUILD", root).is_users
    assert str(owner_of_path(f"{root}/out/external/zlib+/BUILD", root)) == "zlib"


@pytest.mark.parametrize(
    ("log", "name"),
    [
        ('ERROR: /w/BUILD:1:2: in a rule //:b:\nTraceback:\n\tFile "/o/external/ink+/a.bzl", line 2\nError: x', "ink"),
        ("ERROR: /o/external/ink+/BUILD:1:2: no such attribute 'x' in 'y' rule", "ink"),
        ("ERROR: /w/BUILD:1:2: no such target '@@ink+//:x' and referenced by '//:y'", "the workspace"),
        ("ERROR: error loading package '@@ink+//a': cannot load '@@pen+//:b.bzl': no such file", "ink"),
        ("ERROR: An error occurred during the fetch of repository 'zlib':", "@zlib"),
        ("ERROR: Unrecognized option: --x", "the workspace"),
    ],
)
def test_failures(log, name):
    assert str(attributed(first_failure(log)).owner) == name


def traceback(error, *paths):
    frames = "".join(f'\tFile "{path}", line 3, column 5, in f\n' for path in paths)
    return f"ERROR: Traceback (most recent call last):\n{frames}{error}\n"


OWN, INK, PEN = "/w/BUILD", "/o/external/ink+/ink.bzl", "/o/external/pen+/pen.bzl"
BUILT_IN, BILLING = "/virtual_builtins_bzl/common/a.bzl", "/w/src/external/billing/BUILD"


@pytest.mark.parametrize(
    ("log", "name", "own_file"),
    [
        (traceback("Error: index out of range", OWN, INK), "ink", OWN),
        (traceback("Error in fail: main.py is not in srcs", OWN, INK), "the workspace", OWN),
        (traceback("Error in fail: colour must be set", OWN, PEN, INK), "pen", OWN),
        (traceback("Error in fail: this needs Bazel 8", OWN, INK), "ink", OWN),
        (traceback("Error in fail: No sum for example.com/a in go.sum", INK), "the workspace", None),
        (traceback("Error in depset: got element of type list", OWN, INK, BUILT_IN), "the workspace", OWN),
        (traceback("Error in fail: Please file an issue", OWN, BUILT_IN), "Bazel", OWN),
        (f"ERROR: {BILLING}:1:2: name 'x' is not defined", "the workspace", BILLING),
    ],
)
def test_the_owner_is_who_must_change_something(log, name, own_file):
    failure = attributed(first_failure(log))
    assert (str(failure.owner), failure.own_line and failure.own_line.path) == (name, own_file)
