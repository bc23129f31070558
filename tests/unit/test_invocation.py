import pytest
from hypothesis import given
from hypothesis import strategies as st

from bazelw.bazel import spelling
from bazelw.bazel.invocation import Invocation, read_argument, words_of
from bazelw.model.change import Fix
from bazelw.repair import effects

TRICKY = [
    "--",
    "-",
    "",
    "build",
    "run",
    "--copt",
    "-c",
    "-k-",
    "--output_base",
    "--batch",
    "//:a",
    "--=",
    "-j",
    "--//x:y",
]
words = st.lists(st.sampled_from(TRICKY) | st.text(max_size=5), max_size=10)


@given(words)
def test_any_argv_comes_back_unchanged(argv):
    invocation = Invocation.parse(argv)
    assert invocation.argv == argv
    assert (*words_of(invocation.arguments), *invocation.tail) == invocation.args


@given(words, words)
def test_a_fix_never_moves_a_word_across_the_double_dash(before, after):
    invocation = Invocation.parse(["run", *before, "--", *after])
    fixed = effects.with_flags(invocation, [Fix.adding("--linkopt=-lm", startup=("--batch",))])
    assert fixed.tail == invocation.tail
    assert words_of(fixed.arguments) == [*words_of(invocation.arguments), "--linkopt=-lm"]


@pytest.mark.parametrize(
    ("line", "command", "targets", "tail"),
    [
        ("--output_base build build -c opt //:a", "build", ["//:a"], ()),
        ("-c opt build --copt -- //:a", "build", ["//:a"], ()),
        ("build --keep_going true -s x --color yes -j 4", "build", ["true", "x"], ()),
        ("build --//x:y z -- -//:b", "build", ["z", "-//:b"], ("--", "-//:b")),
        ("run //:p a --jobs=2 -- --b", "run", ["//:p"], ("--", "--b")),
        ("--version", None, [], ()),
    ],
)
def test_reading(line, command, targets, tail):
    invocation = Invocation.parse(line.split())
    assert (invocation.command, invocation.targets, invocation.tail) == (command, targets, tail)


@pytest.mark.parametrize(
    ("flag", "renamed"),
    [
        ("--remote_http_cache=http://x", ["--remote_cache=http://x"]),
        ("--nohost_deps", ["--notool_deps"]),
        ("--experimental_repository_cache=/c", ["--repository_cache=/c"]),
        ("--local_extra_resources=gpu=1", ["--local_resources=gpu=1"]),
        ("--shiny", []),
    ],
)
def test_renamings_keep_the_value(flag, renamed):
    assert list(dict.fromkeys(map(str, spelling.renamings(read_argument([flag]), only_newer=True)))) == renamed


@pytest.mark.parametrize(
    ("pasted", "plain"),
    [
        (["-–config=opt", "--copt=–O3"], ["--config=opt", "--copt=-O3"]),
        (["-c\u00a0opt", "‘//:a’"], ["-c", "opt", "//:a"]),
        (["--define=name=it’s", "a–b", ""], ["--define=name=it’s", "a–b", ""]),
    ],
)
def test_in_ascii(pasted, plain):
    assert spelling.in_ascii(pasted) == plain
