"""Logs as they arrive in a bug report."""

import io
import re

import pytest

from bazelw.catalogue import builtin
from bazelw.diagnose.saved_log import diagnose_log
from bazelw.model.failure import Kind
from bazelw.parse.parser import parse

LOG = """\
ERROR: /w/BUILD:3:10: in stamp rule //:app:
Traceback (most recent call last):
\tFile "/w/defs.bzl", line 2, column 24, in _impl
\t\tprint(struct(a = 1).to_json())
Error: 'struct' value has no field or method 'to_json'
"""
WAYS_TO_PASTE = {
    "buildkite": lambda log: re.sub("(?m)^", "  | ", log),
    "numbered": lambda log: re.sub("(?m)^(?=.)", "3424 | ", log),
    "numbered after the first row": lambda log: log.replace("\n", "\n3425 | ").replace("\n", "\n--\n", 1),
    "curled": lambda log: re.sub('"(.*?)"', "\u201c\\1\u201d", re.sub("'(.*?)'", "\u2018\\1\u2019", log)),
    "bold": lambda log: log.replace("ERROR:", "**ERROR:**"),
    "first word lost": lambda log: log.removeprefix("ERROR: "),
    "first letter lost": lambda log: log[1:],
    "rows padded": lambda log: "".join(line.ljust(120) for line in log.splitlines()),
}


def ids_of(log):
    return [diagnosis.id for diagnosis in diagnose_log(io.BytesIO(log.encode()), builtin.load(), {}, None)]


@pytest.mark.parametrize("paste", WAYS_TO_PASTE.values(), ids=list(WAYS_TO_PASTE))
def test_the_error_is_read_whole(paste):
    (failure,) = parse(paste(LOG).encode(), is_saved_log=True)
    assert (failure.kind, failure.path, failure.traceback[-1].location.path) == (Kind.ERROR, "/w/BUILD", "/w/defs.bzl")
    assert failure.cause == "Error: 'struct' value has no field or method 'to_json'"


@pytest.mark.parametrize("margin", ["   12 | ", "12 | "])
def test_source_that_a_compiler_quotes_is_not_a_numbered_row(margin):
    error = "error: environment variable `NAME` not defined"
    assert ids_of(error) == ["rust-variable-missing"]
    assert ids_of(f"error: expected `;`\n{margin}log({error})\n") == []


def test_a_crash_is_bazels_even_after_the_program_has_started():
    started = "INFO: Running command line: bazel-bin/app\n"
    assert ids_of(started + "FATAL: bazel crashed due to an internal error.\n") == ["bazel-crashed"]
    assert ids_of(started + LOG) == []


def test_a_fetch_error_that_is_cut_off_takes_its_cause_from_the_warning():
    log = """\
WARNING: Download from https://example.com/ink.zip failed: class FileNotFoundException GET returned 404 Not Found
ERROR: An error occurred during the fetch of repository 'ink':
\tFile "/w/ink.bzl", line 3, column 5, in _impl
\t\tfirst, second = fetch_both()
"""
    assert ids_of(log) == ["download-404"]
    assert ids_of(log + "Error: too few values to unpack\n") == []


@pytest.mark.parametrize(
    "broken",
    [
        "no such target\n'//:b':\ntarget 'b' not declared in package '' defined by\n/w/BUILD\nand referenced by '//:c'",
        "Linking app\n[for tool] failed: (Exit 1): gcc failed:\nerror executing CppLink command (from target\n//:app)",
    ],
)
def test_a_first_line_that_was_broken_is_joined(broken):
    log = f"ERROR: /w/BUILD:1:2: {broken}\nits output\n"
    whole = log.replace(broken, broken.replace("\n", " "))
    assert parse(log.encode(), is_saved_log=True) == parse(whole.encode(), is_saved_log=True)


def test_what_a_dependency_prints_is_not_its_failure():
    message = "/o/external/rules_ink+/ink.bzl:2:9: name 'PigmentInfo' is not defined"
    assert ids_of(f"ERROR: {message}") == ["dependency-failed"]
    assert ids_of(f"DEBUG: {message}") == []


def test_an_error_and_its_consequence_get_one_message():
    log = """\
ERROR: /registry/modules/ink/2.0/MODULE.bazel:9:1: name 'use_repo_rule' is not defined
ERROR: Error computing the main repository mapping: error executing MODULE.bazel file for paper@1.0
"""
    assert [ids_of(line) for line in log.splitlines()] == [["bazel-wrong-version"], []]
    assert ids_of(log) == ["bazel-wrong-version"]


@pytest.mark.parametrize(
    "line",
    ["Starting local Bazel server ({}) and connecting to it...", "Downloading https://releases.bazel.build/{}/..."],
)
def test_the_version_is_read_from_the_log(line):
    assert ids_of(f"{line.format('8.1.0')}\n{LOG}") == ["starlark-api-removed"]
    assert ids_of(f"{line.format('6.5.0')}\n{LOG}") == []


MIRROR_DOWN = "WARNING: Download from https://mirror.example/a.zip failed: Unknown host: mirror.example\n"


@pytest.mark.parametrize(
    ("error", "ids"),
    [
        ("ERROR: /w/BUILD:5:5: syntax error at 'deps': expected ,", []),
        (LOG.replace("Error: 'struct' value has no field or method 'to_json'", "Error in fail: set a port"), []),
        ("ERROR: /w/BUILD:1:1: //:a depends on @a//:a in repository @a which failed to fetch", ["network-unreachable"]),
    ],
)
def test_a_warning_explains_only_an_error_that_gives_no_cause(error, ids):
    assert ids_of(MIRROR_DOWN + error) == ids


def test_a_failed_search_after_an_error_is_no_missing_target():
    assert ids_of("INFO: Found 0 targets...") == ["missing-target"]
    assert ids_of("ERROR: /w/BUILD:5:5: name 'x' is not defined\nINFO: Found 0 targets...") == []


def test_missing_loads_share_a_message():
    log = "ERROR: /w/a/BUILD:1:1: name 'sh_test' is not defined\nERROR: /w/b/BUILD:1:1: name 'py_test' is not defined"
    assert ids_of(log) == ["native-rule-removed"]


def test_a_helper_of_skylib_fails_for_its_caller():
    log = """\
ERROR: /w/BUILD:3:10: in stamp rule //:app:
Traceback (most recent call last):
\tFile "/o/external/rules_ink+/stamp.bzl", line 2, column 24, in _impl
\tFile "/o/external/bazel_skylib+/lib/versions.bzl", line 55, column 22, in _parse_bazel_version
Error in int: empty string
"""
    (diagnosis,) = diagnose_log(io.BytesIO(log.encode()), builtin.load(), {}, None)
    assert diagnosis.title.startswith("the error is in rules_ink")


def test_of_a_programs_output_only_what_concerns_a_rule_sets_tool_is_read():
    started, refusal = "INFO: Running command line: bazel-bin/a\n", "dyld[7]: missing LC_UUID load command in "
    assert ids_of(f"{started}{refusal}/o/bin/external/gazelle+/cmd/gazelle\n") == ["macos-lc-uuid"]
    assert ids_of(f"{started}{refusal}/opt/other\n") == []


def test_an_error_that_was_cut_off_takes_its_cause_from_the_download_before_it():
    assert ids_of(f"{MIRROR_DOWN}ERROR: no such package '@@ink+//': ...") == ["network-unreachable"]


def test_a_dependencys_file_is_known_as_such_in_a_line_without_its_start():
    log = ".../external/ink+/native.bzl:3:19: name 'ProtoInfo' is not defined"
    (found,) = diagnose_log(io.BytesIO(log.encode()), builtin.load(), {}, None)
    assert found.title.startswith("ink uses ProtoInfo")
