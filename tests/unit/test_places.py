import pytest

from bazelw.parse.junit import failed_cases
from bazelw.parse.parser import parse
from bazelw.parse.places import errors_in

SANDBOX = "/home/me/.cache/bazel/_bazel_me/1f/sandbox/linux-sandbox/7/execroot/_main"
TOOL = f"{SANDBOX}/bazel-out/k8-opt-exec/bin/gen/tool.runfiles"
OUTPUTS = {
    "gcc": (
        "In file included from app/main.c:1:\n"
        './lib/a.h:2:9: warning: "N" redefined\n'
        "./lib/a.h:4:12: error: 'y' undeclared (first use in this function)\n"
        '    4 |     puts("b.c:1:1: error: quoted");\n'
        "      |            ^\n"
        "./lib/a.h:4:12: note: each undeclared identifier is reported only once\n"
        "app/my main.c:9:10: fatal error: b.h: No such file or directory\n",
        [
            ("./lib/a.h", 4, 12, "'y' undeclared (first use in this function)"),
            ("app/my main.c", 9, 10, "b.h: No such file or directory"),
        ],
    ),
    "clang": (
        "/proc/self/cwd/a.cc:3:5: error: use of undeclared identifier 'y'\n    y = 1;\n    ^\n1 error generated.\n",
        [("a.cc", 3, 5, "use of undeclared identifier 'y'")],
    ),
    "javac": (
        "src/App.java:5: error: cannot find symbol\n    Lst x;\n    ^\n  symbol:   class Lst\n",
        [("src/App.java", 5, 0, "cannot find symbol")],
    ),
    "go": (
        f"compilepkg: {SANDBOX}/cmd/main.go:6:2: undefined: y\ncompilepkg: error running subcommand: exit status 2\n",
        [("cmd/main.go", 6, 2, "undefined: y")],
    ),
    "rustc": (
        "warning: unused import: `std::fs`\n --> src/main.rs:1:5\n  |\n1 | use std::fs;\n  |     ^^^^^^^\n\n"
        "error[E0425]: cannot find value `y` in this scope\n  --> src/main.rs:13:13\n   |\n"
        "error: aborting due to 1 previous error\n",
        [("src/main.rs", 13, 13, "cannot find value `y` in this scope")],
    ),
    "tsc": (
        "web/a.ts(3,7): error TS2304: Cannot find name 'y'.\nweb/b.ts:4:1 - error TS1005: ';' expected.\n",
        [("web/a.ts", 3, 7, "TS2304: Cannot find name 'y'."), ("web/b.ts", 4, 1, "TS1005: ';' expected.")],
    ),
    "python": (
        f'Traceback (most recent call last):\n  File "{TOOL}/_main/gen/tool.py", line 3, in <module>\n    first()\n'
        "KeyError: 'a'\n\nDuring handling of the above exception, another exception occurred:\n\n"
        f'Traceback (most recent call last):\n  File "{TOOL}/_main/gen/tool.py", line 9, in <module>\n    main()\n'
        f'  File "{TOOL}/_main/gen/read.py", line 5, in main\n    json.loads("")\n    ^^^^^^^^^^^^^^\n'
        f'  File "{TOOL}/pypi+/reader/core.py", line 8, in load\n    pass\n'
        '  File "/usr/lib/python3.11/json/decoder.py", line 355, in raw_decode\n    raise error\n'
        "json.decoder.JSONDecodeError: Expecting value\n",
        [("gen/read.py", 5, 0, "json.decoder.JSONDecodeError: Expecting value")],
    ),
    "a linker": ("a.c:(.text+0x1): undefined reference to `cos'\ncollect2: error: ld returned 1 exit status\n", []),
    "a time of day": ("[12:30:01] error: no\nsee https://host:80: error: no\n", []),
}


def flat(location):
    return location and (location.path, location.line, location.column)


@pytest.mark.parametrize("tool", OUTPUTS)
def test_the_compilers_place(tool):
    output, expected = OUTPUTS[tool]
    (failure,) = parse(f"ERROR: /w/BUILD:1:1: Making x failed: (Exit 1): x failed\n{output}".encode())
    assert [(*flat(error.location), error.message) for error in errors_in(failure.output)] == expected


XML = """<?xml version="1.0"?><testsuites><testsuite>
<testcase classname="Sum" name="Passes"/>
<testcase classname="Sum" name="IsSkipped"><skipped/></testcase>
<testcase classname="Sum" name="Adds" file="sum_test.cc" line="4">
  <failure message="sum_test.cc:6&#10;Expected equality&#10;  of these"><![CDATA[sum_test.cc:6\nExpected]]></failure>
</testcase>
<testcase name="test_mean"><failure message="assert 1 == 2">def test_mean():\n\nt/mean.py:8: AssertionError</failure>
</testcase>
<testcase name="t/crash" file="t/crash.sh" line="?"><error message="exited with error code 1"/></testcase>
</testsuite></testsuites>"""
CASES = [
    ("Sum.Adds", "Expected equality of these", ("sum_test.cc", 6, 0)),
    ("test_mean", "assert 1 == 2", ("t/mean.py", 8, 0)),
    ("t/crash", "exited with error code 1", ("t/crash.sh", 0, 0)),
]


@pytest.mark.parametrize(
    ("xml", "count"),
    [
        (XML.encode(), 3),
        (XML.replace("\n", "\r\n").encode("utf-8-sig"), 3),
        (XML.encode("utf-16"), 3),
        (XML[: XML.index("exited")].encode(), 2),
        (XML.replace("exited", "\0").encode(), 2),
        (b'<?xml version="1.0" encoding="unheard-of"?><a/>', 0),
        (b"", 0),
    ],
    ids=["plain", "BOM and CRLF", "UTF-16", "cut short", "malformed", "unknown encoding", "empty"],
)
def test_failed_cases(xml, count):
    assert [(case.name, case.message, flat(case.location)) for case in failed_cases(xml)] == CASES[:count]
