import io
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bazelw.bazel.invocation import Invocation
from bazelw.diagnose import catalogue, matching
from bazelw.diagnose.logfile import diagnose_log
from bazelw.parse import parser
from bazelw.parse.parser import Parser, parse
from bazelw.parse.sieve import GAP, Sieve
from bazelw.parse.symbols import missing_symbols

ERASE = "\r\x1b[1A\x1b[K"
LINK = (
    "ERROR: /w/BUILD:1:10: Linking app failed: (Exit 1): gcc failed: error executing command (from "
    "target //:app) gcc @p\n"
)
LACKS_LIBM = LINK + "a.c:(.text+0x1): undefined reference to `cos'\n"
EXAMPLES = [log for remedy in catalogue.load() for log in (*remedy.examples.match, *remedy.examples.no_match)]


def ids_of(data):
    return [one.id for one in diagnose_log(io.BytesIO(data), catalogue.load(), {}, None)]


def pieces(data, cuts):
    edges = [0, *sorted(cut % (len(data) + 1) for cut in cuts), len(data)]
    return [data[start:end] for start, end in zip(edges, edges[1:], strict=False)]  # noqa: RUF007


def decorated(log):
    log = re.sub(
        r"(?m)^(ERROR|WARNING|INFO): ", rf"[1 / 9] Linking app; 0s\n{ERASE}(10:04:50) " + "\x1b[31m\\1: \x1b[0m", log
    )
    return log.replace("error:", "\x1b[01;31m\x1b[Kerror:\x1b[m\x1b[K").replace("\n", "\r\n") + "\x1b[0m"


@given(st.lists(st.sampled_from(EXAMPLES), min_size=1, max_size=3), st.lists(st.integers(0, 999)), st.booleans())
def test_chunking_and_colour_make_no_difference(logs, cuts, is_saved_log):
    log = "\n".join(logs)
    parser = Parser(is_saved_log)
    chunked = [failure for piece in pieces(decorated(log).encode(), cuts) for failure in parser.feed(piece)]
    assert [one for one in chunked + parser.finish() if one.lines] == [
        one for one in parse(log.encode(), is_saved_log) if one.lines
    ]
    assert ids_of(decorated(log).encode()) == ids_of(log.encode())


def test_input_cut_at_any_byte():
    log = decorated(LACKS_LIBM + "gcc: error: ‘é’\n").encode()
    found = [ids_of(log[:end]) for end in range(len(log) + 1)]
    assert (found[0], found[-1]) == ([], ["link-libm"])
    assert all(ids in ([], ["link-libm"]) for ids in found)


@given(st.lists(st.integers(0, 30_000), max_size=12), st.lists(st.integers(0, 10**6), max_size=20))
def test_the_sieve_keeps_the_same_however_it_is_fed(gaps, cuts):
    data = b"".join(b"." * gap + b"ERROR%d;" % number for number, gap in enumerate(gaps)) + b"." * 70_000
    whole, chunked = (Sieve((b"ERROR",), head=10, after=500) for _ in range(2))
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
    assert (failure.kind, failure.target, failure.for_tool) == (kind, target, for_tool)
    assert (failure.path, failure.line) == ("/my work/BUILD", 3)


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
    assert [failure.symbols for failure in parse(log.encode()) if failure.symbols] == [("cos",)]


@pytest.mark.parametrize(
    ("pattern", "literal"),
    [
        (r"abc?d", "ab"),
        (r"a|bcd", ""),
        (r"(?i)abc", ""),
        (r"x(a|long)\.yz[)(]+", ".yz"),
        (r"\bab{2}", "a"),
        (r"\x41bc", ""),
    ],
)
def test_required_literal(pattern, literal):
    assert matching.required_literal(pattern) == literal


@given(
    st.lists(
        st.sampled_from(["a", "b", "ab", "|", "(a|b)", "?", "*", "+", "{0,2}", r"\.", r"\d", "[ab|]", "."]), max_size=6
    ),
    st.text("ab.1", max_size=6),
)
def test_required_literal_never_loses_a_match(parts, text):
    try:
        found = re.search("".join(parts), text)
    except re.error:
        return
    assert not found or matching.required_literal("".join(parts)) in text


@given(st.from_regex(parser._HEADER, fullmatch=True))
def test_the_hint_never_loses_a_header(header):
    assert parser._HEADER_HINT.search(header)


@pytest.mark.parametrize(("blamed", "is_tied"), [("A", True), ("Z", False)])
def test_a_word_between_curly_quotes_points_at_them(blamed, is_tied):
    log = io.BytesIO(f"ERROR: Skipping '{blamed}': no such target '//:{blamed}'".encode())
    invocation = Invocation.parse(["build", "--workspace_status_command=“echo", "A", "1”", "Z"])
    ids = [one.id for one in diagnose_log(log, catalogue.load(), {}, invocation)]
    assert any("typographic" in one for one in ids) == is_tied
