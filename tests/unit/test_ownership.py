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
