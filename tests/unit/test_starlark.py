import pytest

from bazelw.project import starlark

BUILD = """\
# Café: name = "ghost"
load("@rules_cc//cc:defs.bzl", "cc_library", binary = "cc_binary")

genrule(name = "é", cmd = 'echo name = "ghost" \\.'); cc_library(name = "a", deps = [":b"] + select({":c": [":d"]}))

tools = use_extension("//:x.bzl", "tools", dev_dependency = True)

list([native.cc_test(name = "deep", **kwargs)])
"""


@pytest.mark.parametrize(
    "data",
    [
        BUILD.encode(),
        BUILD.encode("utf-8-sig"),
        BUILD.replace("\n", "\r\n").encode(),
        BUILD.encode("latin-1"),
    ],
    ids=["utf-8", "bom", "crlf", "latin-1"],
)
def test_a_file_reads_the_same_however_it_was_saved(data):
    source = starlark.parse(data)
    assert [(load.label, load.symbols) for load in source.loads] == [
        ("@rules_cc//cc:defs.bzl", {"cc_library": "cc_library", "binary": "cc_binary"})
    ]
    assert [call.function for call in source.calls] == ["genrule", "cc_library", "use_extension", "list"]
    library = source.declaration("a")
    assert (library.line, library.strings("deps")) == (4, [":b", ":c", ":d"])
    assert source.text(library.argument("name")) == '"a"'
    assert source.declaration("ghost") is None


def test_calls_in_expressions_and_assigned_calls():
    source = starlark.parse(BUILD.encode())
    deep, extension = source.declaration("deep"), source.calls_of("use_extension")[0]
    assert (deep.function, deep.has_unpacking) == ("native.cc_test", True)
    assert (extension.variable, extension.string("extension_name", 1)) == ("tools", "tools")
    assert extension.is_true("dev_dependency")


@pytest.mark.parametrize("data", [b"cc_library(", b"a = 1\0", "a = 1".encode("utf-16"), b"(" * 5000])
def test_a_file_that_does_not_parse_is_unknown(data):
    assert starlark.parse(data) is None


def test_a_missing_file_is_unknown_and_an_empty_one_is_not(tmp_path):
    assert starlark.read(f"{tmp_path}/BUILD") is None
    (tmp_path / "BUILD").touch()
    assert starlark.read(f"{tmp_path}/BUILD").calls == []
