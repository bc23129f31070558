"""Which rc lines are in force. tests/real/test_rc.py holds the same rules against Bazel itself."""

import sys

import pytest

from bazelw.bazel.invocation import Invocation
from bazelw.bazel.rc import RcFiles

PLATFORM = sys.platform.replace("darwin", "macos")


@pytest.fixture
def copts(user, monkeypatch):
    monkeypatch.chdir(user.root)

    def read(line, version=""):
        invocation = Invocation.parse(line.split())
        return RcFiles(invocation, str(user.root), lambda: version).in_force(invocation).values("copt")

    return read


@pytest.mark.parametrize(
    ("command", "version", "wanted"),
    [
        ("fetch", "6.5.0", "c"),
        ("fetch", "7.0.0", "cbt"),
        ("vendor", "9.0.0", "cbt"),
        ("cquery", "6.5.0", "cbt"),
        ("aquery", "9.0.0", "cb"),
        ("query", "9.0.0", "c"),
    ],
)
def test_inheritance(user, copts, command, version, wanted):
    user.write({".bazelrc": "test --copt=t\nbuild --copt=b\ncommon --copt=c\n"})
    assert copts(command, version) == list(wanted)


@pytest.mark.parametrize(
    ("condition", "version", "is_imported"),
    [
        (">=9.0.0", "9.0.0", True),
        (">=9.0.0", "9.0.0rc1", False),
        (">=9.0.0", "9.1.0- (@non-git)", False),
        (">9.0.0", "10.0.0", True),
        ("<9.0.0", "8.7.0", True),
        ("<9.0.0", "7.7.1", False),
        ("!=9.0.0", "9.0.0", False),
        ("~9", "9.3.0", True),
        ("~9.1", "9.2.0", False),
        ("~9.1.2", "9.1.3", True),
        ("~9.1.2", "9.1.1", False),
        ("9.0.0", "9.0.0", False),
        ("<9.0.0", "", True),
    ],
)
def test_conditional_import(user, copts, condition, version, is_imported):
    user.write({".bazelrc": f"try-import-if-bazel-version {condition} %workspace%/a.rc", "a.rc": "build --copt=a"})
    assert bool(copts("build", version)) == is_imported


def test_variable_counts_from_bazel_9(user, copts, monkeypatch):
    user.write({"a.rc": "build --copt=a"})
    monkeypatch.setenv("BAZELRC", "a.rc,./a.rc")
    assert (copts("build", "8.7.0"), copts("build", "9.0.0")) == ([], ["a"])


@pytest.mark.parametrize(
    ("flags", "wanted"),
    [
        ("", "pb"),
        ("--noenable_platform_specific_config", "b"),
        ("--enable_platform_specific_config=false", "b"),
        ("--copt=x --enable_platform_specific_config --copt=y", "bxpy"),
    ],
)
def test_last_mention_of_the_platforms_config_counts(user, copts, flags, wanted):
    user.write({".bazelrc": f"build --enable_platform_specific_config --copt=b\nbuild:{PLATFORM} --copt=p"})
    assert copts(f"build {flags}") == list(wanted)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        (b"\t build  --copt=a \r\nbuild \\\r\n --copt=b\r\n", ["a", "b"]),
        (b"\xef\xbb\xbfbuild --copt=lost\nbuild --copt=a", ["a"]),
        (b"build --copt=a\xc2\xa0\n", ["a\u00a0"]),
        ("build --copt=a\n".encode("utf-16"), []),
        (b"import a\0b\nimport\nimport .bazelrc\nbuild --copt=a", ["a"]),
    ],
    ids=["CRLF and spaces", "byte order mark", "no-break space", "UTF-16", "bad imports"],
)
def test_files_as_people_save_them(user, copts, text, wanted):
    user.write({".bazelrc": text})
    assert copts("build") == wanted


def test_options_of_a_long_line_know_their_own_line(user):
    user.write({".bazelrc": "\nbuild \\\n\\\n" + f" --copt {'x' * 200} \\\n" * 10_000})
    options = RcFiles(Invocation((), "build", ()), str(user.root)).options
    assert [option.line for option in options] == list(range(4, 10_004))


def test_version_is_not_asked_for_in_vain(user):
    user.write({".bazelrc": "build --copt=a"})
    invocation = Invocation((), "run", ())
    assert RcFiles(invocation, str(user.root), pytest.fail).in_force(invocation).values("copt") == ["a"]
