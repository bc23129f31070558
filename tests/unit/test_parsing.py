import io
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bazelw.bazel.invocation import Invocation
from bazelw.catalogue import builtin
from bazelw.diagnose.saved_log import diagnose_log
from bazelw.model.failure import Failure, Location, Phase
from bazelw.parse import headers
from bazelw.parse.causes import under_their_causes
from bazelw.parse.excerpt import GAP, Excerpt
from bazelw.parse.parser import Parser, parse
from bazelw.parse.symbols import missing_symbols
from bazelw.system.patterns import required_texts
from dev.examples import builds

ERASE = "\r\x1b[1A\x1b[K"
LINK = (
    "ERROR: /w/BUILD:1:10: Linking app failed: (Exit 1): gcc failed: error executing command (from "
    "target //:app) gcc @p\n"
)
LACKS_LIBM = LINK + "a.c:(.text+0x1): undefined reference to `cos'\n"
EXAMPLES = [log for examples in builds.of_all().values() for log in (*examples.match, *examples.no_match)]


def ids_of(data):
    return [one.id for one in diagnose_log(io.BytesIO(data), builtin.load(), {}, None)]


def failures_of(messages):
    return [message for message in messages if isinstance(message, Failure)]


def pieces(data, cuts):
    edges = [0, *sorted(cut % (len(data) + 1) for cut in cuts), len(data)]
    return [data[start:end] for start, end in zip(edges, edges[1:], strict=False)]  # noqa: RUF007


def decorated(log):
    log = re.sub(
        r"(?m)^(ERROR|WARNING|INFO): ", rf"[1 / 9] Linking app; 0s\n{ERASE}(10:04:50) " + "\x1b[31m\\1: \x1b[0m", log
    )
    return log.replace("error:", "\x1b[01;31m\x1b[Kerror:\x1b[m\x1b[K").replace("\n", "\r\n") + "\x1b[0m"


# Bazel draws no progress bar inside a test's log, which an example may leave open.
DECORABLE = [log for log in EXAMPLES if "Test output for" not in log and "Executing tests from" not in log]


@given(st.lists(st.sampled_from(DECORABLE), min_size=1, max_size=3), st.lists(st.integers(0, 999)), st.booleans())
def test_chunking_and_colour_make_no_difference(logs, cuts, is_saved_log):
    log = "\n".join(logs)
    parser = Parser(is_saved_log)
    chunked = [failure for piece in pieces(decorated(log).encode(), cuts) for failure in parser.feed(piece)]
    assert failures_of(chunked + parser.finish()) == failures_of(parse(log.encode(), is_saved_log))
    assert ids_of(decorated(log).encode()) == ids_of(log.encode())


def test_input_cut_at_any_byte():
    log = decorated(LACKS_LIBM + "gcc: error: ‘é’\n").encode()
    found = [ids_of(log[:end]) for end in range(len(log) + 1)]
    assert (found[0], found[-1]) == ([], ["link-libm"])
    assert all(ids in ([], ["link-libm"]) for ids in found)


@given(st.lists(st.integers(0, 30_000), max_size=12), st.lists(st.integers(0, 10**6), max_size=20))
def test_the_sieve_keeps_the_same_however_it_is_fed(gaps, cuts):
    data = b"".join(b"." * gap + b"ERROR%d;" % number for number, gap in enumerate(gaps)) + b"." * 70_000
    whole, chunked = (Excerpt((b"ERROR",), head=10, after=500) for _ in range(2))
    kept = whole.feed(data) + whole.tail()
    assert b"".join(map(chunked.feed, pieces(data, cuts))) + chunked.tail() == kept
    assert re.findall(rb"ERROR\d+;", kept) == re.findall(rb"ERROR\d+;", data)
    assert GAP in kept


@pytest.mark.parametrize(
    ("header", "kind", "target", "for_tool"),
    [
        (
            "Linking of rule '//p:x' failed (Exit 1) gcc failed: error executing command gcc -o bazel-out/host/bin/x",
            "link",
            "//p:x",
            True,
        ),
        ("Couldn't build file a.o: C++ compilation of rule '@z//:z' failed (Exit 1)", "compile", "@z//:z", False),
        ("Linking p/x [for host] failed: (Exit 1): gcc failed: error executing command gcc @p", "link", "", True),
        (
            (
                "Linking x failed: (Exit 1): gcc failed: error executing CppLink command (from cc_binary rule "
                "target @@//:x) g"
            ),
            "link",
            "//:x",
            False,
        ),
        (
            "Linking x failed: (Exit 1): bash failed: error executing Genrule command (from target //:x) bash",
            "action",
            "//:x",
            False,
        ),
        ("Compiling Rust bin x (1 files) failed: (Exit 1)", "action", "", False),
        ("Analysis of target '//:x' failed", "error", "", False),
    ],
)
def test_headers(header, kind, target, for_tool):
    (failure,) = parse(f"ERROR: /my work/BUILD:3:1: {header}\n".encode())
    assert (failure.kind.value, str(failure.target or ""), failure.for_tool) == (kind, target, for_tool)
    assert failure.location == Location("/my work/BUILD", 3, 1)


@pytest.mark.parametrize(
    ("line", "symbol"),
    [
        ("a.o:a.c:function caller(): error: undefined reference to 'n::f(int, char)'", "n::f(int, char)"),
        ("ld: a.o: undefined reference to symbol 'logf@@GLIBC_2.2.5'", "logf"),
        ("a.c:9: more undefined references to `f' follow", "f"),
        ("ld.lld: error: undefined hidden symbol: vtable for n::A", "vtable for n::A"),
        ("ld.lld: error: libx.so: undefined reference to f [--no-allow-shlib-undefined]", "f"),
        ("ld.lld: error: undefined reference due to --no-allow-shlib-undefined: f", "f"),
        ("mold: error: undefined symbol: a.o: operator new(unsigned long)", "operator new(unsigned long)"),
        ('  "_f", referenced from:', "f"),
        ("  n::A::~A(), referenced from:", "n::A::~A()"),
        ("undefined reference to __multi3'", "__multi3"),
        ("链接时 undefined reference to __multi3怎么办", "__multi3"),
        ("Nicht definierter Verweis auf »pow«", "pow"),
    ],
)
def test_symbols(line, symbol):
    assert list(missing_symbols([line])) == [symbol]


@pytest.mark.parametrize(
    "opening",
    ["INFO: From Executing genrule //:g:\n", "DEBUG: /w/BUILD:1:6: hello\n", "=" * 20 + " Test output for //:t:\n"],
)
def test_other_peoples_text_is_no_failure(opening):
    log = opening + "undefined reference to `sin'\n" + "=" * 80 + "\n" + LACKS_LIBM
    assert [failure.symbols for failure in failures_of(parse(log.encode())) if failure.symbols] == [("cos",)]


@pytest.mark.parametrize(
    ("pattern", "literal"),
    [
        (r"abc?d", "ab"),
        (r"a|bcd", "a|bcd"),
        (r"(?i)abc", ""),
        (r"x(a|long)\.yz[)(]+", ".yz"),
        (r"\bab{2}", "a"),
        (r"\x41bc", ""),
    ],
)
def test_required_text(pattern, literal):
    assert "|".join(required_texts(pattern)) == literal


@given(
    st.lists(
        st.sampled_from(["a", "b", "ab", "|", "(a|b)", "?", "*", "+", "{0,2}", r"\.", r"\d", "[ab|]", "."]), max_size=6
    ),
    st.text("ab.1", max_size=6),
)
def test_required_text_never_loses_a_match(parts, text):
    try:
        found = re.search("".join(parts), text)
    except re.error:
        return
    assert not found or any(required in text for required in required_texts("".join(parts)))


@given(st.from_regex(headers._AT_START, fullmatch=True))
def test_the_hint_never_loses_a_header(header):
    assert headers._HINT.search(header)


@pytest.mark.parametrize(("blamed", "is_tied"), [("A", True), ("Z", False)])
def test_a_word_between_curly_quotes_points_at_them(blamed, is_tied):
    log = io.BytesIO(f"ERROR: Skipping '{blamed}': no such target '//:{blamed}'".encode())
    invocation = Invocation.parse(["build", "--workspace_status_command=“echo", "A", "1”", "Z"])
    ids = [one.id for one in diagnose_log(log, builtin.load(), {}, invocation)]
    assert any("typographic" in one for one in ids) == is_tied


@pytest.mark.parametrize(
    ("message", "phase"),
    [
        ("--jbos=2 :: Unrecognized option: --jbos=2", Phase.OPTIONS),
        ("Error computing the main repository mapping: module not found in registries: a@1", Phase.MODULES),
        ("no such package '@@z+//': java.io.IOException: Error downloading [u] to /o: GET returned 404", Phase.FETCH),
        ("/w/BUILD:1:1: name 'x' is not defined", Phase.LOADING),
        ("/w/BUILD:1:1: in cc_library rule //:a: cycle in dependency graph:", Phase.ANALYSIS),
        ("/w/BUILD:1:1: declared output 'a' was not created by genrule.", Phase.EXECUTION),
        (LINK.removeprefix("ERROR: "), Phase.EXECUTION),
        ("Build did NOT complete successfully", None),
    ],
)
def test_phase(message, phase):
    assert parse(f"ERROR: {message}\n".encode())[0].phase is phase


TRACEBACK = """\
ERROR: /w/{0}/BUILD:3:6: in paint rule //{0}:x:
Traceback (most recent call last):
\tFile "/o/external/ink+/ink.bzl", line 2, column 9, in _paint
\t\tfail("there is no such colour at all")
Error in fail: there is no such colour at all
ERROR: /w/{0}/BUILD:3:6: Analysis of target '//{0}:x' failed
"""


def test_a_consequence_hangs_under_its_cause():
    log = TRACEBACK.format("a") + TRACEBACK.format("b") + "ERROR: Build did NOT complete successfully\n"
    first, second = under_their_causes(parse(log.encode()))
    assert (str(first.target), first.rule_kind, str(second.target)) == ("//a:x", "paint", "//b:x")
    assert first.cause == "Error in fail: there is no such colour at all"
    assert [(frame.location, frame.function) for frame in first.traceback] == [
        (Location("/o/external/ink+/ink.bzl", 2, 9), "_paint")
    ]
    assert (len(first.consequences), len(second.consequences)) == (1, 2)


def test_an_error_that_is_quoted_again_is_one_cause():
    error = "no such target '//:ap': target 'ap' not declared in package ''"
    log = f"ERROR: Skipping '//:ap': {error}\nERROR: {error}\nERROR: {error.replace('ap', 'lib')}\n"
    assert [len(cause.consequences) for cause in under_their_causes(parse(log.encode()))] == [1, 0]


def test_a_word_in_brackets_is_no_lost_colour_code():
    log = b"[1A[K[31mERROR: [0m/w/BUILD:1:1: ld terminated with signal 9 [Killed] [Kernel trap]\n"
    [failure] = parse(log, is_saved_log=True)
    assert failure.header == "ERROR: /w/BUILD:1:1: ld terminated with signal 9 [Killed] [Kernel trap]"


@pytest.mark.parametrize("path", ["/w/a.bzl", "/my work/a.bzl", "C:/Ana Stone/a.bzl", "@@bazel_tools//:MODULE.bazel"])
@pytest.mark.parametrize(
    "sentence", ["", "Error loading '@@x//:e.bzl' for module extensions, requested by ", "/w/BUILD: cannot load: at "]
)
def test_a_path_is_never_a_sentence(sentence, path):
    (failure,) = parse(f"ERROR: {sentence}{path}:19:32: no such file\n".encode())
    assert failure.location == Location(path, 19, 32)
