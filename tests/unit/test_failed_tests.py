import os

from bazelw.bazel.output_base import OutputBase
from bazelw.model.failure import Kind, Phase
from bazelw.repair.failed_tests import failed_tests

PASSED, FLAKY = b"\x08\x01\x10\x01\x18\x01", b"\x08\x01\x10\x01\x18\x02"
TIMEOUT, FAILED = b"\x08\x01\x10\x00\x18\x03", b"\x08\x01\x10\x00\x18\x04"


def ran(base, name, result, log):
    folder = base / "execroot/_main/bazel-out/k8-fastbuild/testlogs" / name
    folder.mkdir(parents=True)
    (folder / "test.cache_status").write_bytes(result)
    (folder / "test.log").write_text(log)
    return folder


def log_of(label, text=""):
    return f'exec ${{PAGER:-/usr/bin/less}} "$0" || exit 1\nExecuting tests from {label}\n{"-" * 77}\n{text}'


def test_one_failure_for_each_target_that_failed_now(tmp_path):
    ran(tmp_path, "a/good", PASSED, log_of("//a:good"))
    ran(tmp_path, "a/flaky", FLAKY, log_of("//a:flaky"))
    os.utime(ran(tmp_path, "a/old", FAILED, log_of("//a:old")) / "test.cache_status", (1, 1))
    slow = ran(tmp_path, "a/b/slow", TIMEOUT, log_of("//a:b/slow", "\x1b[31mwaiting\x1b[0m\n"))
    for shard in (1, 2):
        ran(tmp_path, f"c/split/shard_{shard}_of_2", FAILED, "no preamble\n")
    found = failed_tests(OutputBase(str(tmp_path), since=1000))
    assert [failure.lines for failure in found] == [
        ("TIMEOUT: //a:b/slow", "waiting"),
        ("FAIL: //c:split", "no preamble"),
    ]
    assert (found[0].kind, found[0].phase, found[0].path) == (Kind.TEST, Phase.TEST, str(slow / "test.log"))


def test_bounded_in_size_and_number(tmp_path):
    ran(tmp_path / "long", "t", FAILED, log_of("//:t", "first\n" + "noise\n" * 200_000 + "last"))
    (failure,) = failed_tests(OutputBase(str(tmp_path / "long"), since=0))
    assert (failure.output[0], failure.output[-1], len(failure.text) < 70_000) == ("first", "last", True)
    for number in range(60):
        ran(tmp_path / "many", f"t{number}", FAILED, "")
    assert len(failed_tests(OutputBase(str(tmp_path / "many"), since=0))) == 50
