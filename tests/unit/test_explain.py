import gzip

import pytest

from tests.documents import validated

LOG = (
    "ERROR: /w/BUILD:1:10: Linking app [for tool] failed: (Exit 1): gcc failed: error executing command\n"
    "a.c:(.text+0x1): undefined reference to `cos'\n"
)
SUCCESS = "INFO: Build completed successfully, 3 total actions\n"
NOISE = "a.cc:1:1: warning: unused variable 'n' [-Wunused-variable]\n" * 100_000


def explained(user, data, *options):
    result = user.bazelw(
        "explain", "--json", *options, "-", input=data if isinstance(data, bytes) else data.encode(), text=False
    )
    assert (result.returncode, result.stderr) == (0, b"")
    report = validated(result.stdout)
    assert report["version"] == 1
    return report["diagnoses"]


def test_json(user):
    (diagnosis,) = explained(user, LOG * 50)
    assert {"id", "title", "cause", "evidence", "advice", "fixes"} <= set(diagnosis)
    assert diagnosis["evidence"] == LOG.splitlines()[1]
    assert diagnosis["fixes"][0]["flags"] == ["--host_linkopt=-lm"]
    assert "trial link" in diagnosis["fixes"][0]["condition"]


FORMS = {
    "BOM and CRLF": LOG.replace("\n", "\r\n").encode("utf-8-sig"),
    "no-break spaces": LOG.replace(" ", "\u00a0"),
    "CR": LOG.replace("\n", "\r").encode(),
    "UTF-16": LOG.encode("utf-16"),
    "UTF-16, big-endian": f"\ufeff{LOG}".encode("utf-16-be"),
    "invalid bytes": b"\xff\xc3\x00\n" + LOG.encode(),
    "prose": "我的构建失败了： undefined reference to cos 请帮忙",
    "colour that lost its escapes": "[31m[1mERROR: [0m" + LOG.removeprefix("ERROR: "),
    "deep in a long log": NOISE + LOG + NOISE,
    "with no header, deep in a long log": NOISE + LOG.splitlines(True)[1] + NOISE,
    "before a later command that passed": LOG + "Loading: 0 packages loaded\n" + SUCCESS,
    "after an earlier run": SUCCESS + "INFO: Running command line: p\nNo space left on device\nLoading: \n" + LOG,
}


@pytest.mark.parametrize("form", FORMS)
def test_forms_of_a_log(user, form):
    assert [diagnosis["id"] for diagnosis in explained(user, FORMS[form])] == ["link-libm"]


SILENT = {
    "nothing": "",
    "a successful action": "INFO: From Executing genrule //:probe:\n" + LOG + SUCCESS,
    "a test": "==================== Test output for //:t:\n" + NOISE + LOG + NOISE + "=" * 80,
    "a program": "INFO: Running command line: bazel-bin/p\n" + LOG,
    "a mirror": "WARNING: Download from https://m/x failed: Read timed out\n" + LOG.replace("cos", "mine"),
}


@pytest.mark.parametrize("log", SILENT)
def test_silence(user, log):
    assert explained(user, SILENT[log]) == []


@pytest.mark.parametrize(
    ("command", "count"),
    [("$ CC=gcc sudo /usr/bin/bazel-3.1.0 build -c opt | tee x", 1), ("build", 1), ("bazel build '//:all", 0)],
)
def test_command(user, command, count):
    assert len(explained(user, "INFO: Found 0 targets...\n", "--command", command)) == count


def test_text(user):
    result = user.write({"build.log": LOG}).bazelw("explain", "build.log")
    assert result.stdout.startswith("bazelw: the link of app lacks cos [link-libm]\n")
    assert max(map(len, result.stdout.splitlines())) <= 80


@pytest.mark.parametrize(
    ("name", "cause"), [("absent", "No such file"), (".", "is a folder"), ("log.gz", "compressed")]
)
def test_bad_input(user, name, cause):
    result = user.write({"log.gz": gzip.compress(LOG.encode())}).bazelw("explain", name)
    assert (result.returncode, result.stdout, len(result.stderr.splitlines())) == (2, "", 1)
    assert cause in result.stderr
