import io
import re
import sys
from pathlib import Path

import msgspec
import pytest

from bazelw.bazel import flags
from bazelw.catalogue import builtin, matching
from bazelw.checks.engine import check_of
from bazelw.checks.saved_log import diagnose_log
from bazelw.cli.explain import parse_command
from bazelw.model.change import Level
from bazelw.model.failure import Failure
from bazelw.model.remedy import PLACEHOLDER, Where
from bazelw.parse import parser
from dev import catalogue_page
from dev.examples import builds
from dev.examples.replay import replay

if sys.version_info >= (3, 11):
    from re import _parser as sre_parse
else:
    import sre_parse

REMEDIES = builtin.load()
each_remedy = pytest.mark.parametrize("remedy", REMEDIES, ids=lambda remedy: remedy.id)
EXAMPLES = {remedy_id: builds.read(path) for remedy_id, path in builds.paths().items()}
BUILDS = {f"{name}-{number}": build for name in EXAMPLES for number, build in enumerate(EXAMPLES[name].builds, 1)}
each_build = pytest.mark.parametrize("build", BUILDS.values(), ids=list(BUILDS))
# The themes in which a remedy may still lack a whole log.
NOT_DONE = ["command", "compile", "modules", "network", "version", "workspace"]
NEVER = "no log holds this"


def fires(remedy, log):
    """A remedy that only a live check can decide is judged by its suspicion."""
    if remedy.match.where is Where.LIVE:
        failures = [message for message in parser.parse(log.encode(), True) if isinstance(message, Failure)]
        return any(matching.suspect(remedy, failure, is_live=True) for failure in failures)
    found = diagnose_log(io.BytesIO(log.encode()), REMEDIES, {}, parse_command(EXAMPLES[remedy.id].command))
    for diagnosis in found:
        assert not PLACEHOLDER.search(
            " ".join([diagnosis.title, diagnosis.cause, *diagnosis.advice, *map(str, diagnosis.fixes)])
        )
    return remedy.id in [diagnosis.id for diagnosis in found]


def test_every_file_loads():
    folder = next(iter(builtin.paths().values())).parent.parent
    assert len(REMEDIES) == len(list(folder.rglob("*.toml"))) > 100


@each_remedy
def test_examples(remedy):
    assert EXAMPLES[remedy.id].match
    assert EXAMPLES[remedy.id].no_match
    assert [log for log in EXAMPLES[remedy.id].match if not fires(remedy, log)] == []
    assert [log for log in EXAMPLES[remedy.id].no_match if fires(remedy, log)] == []


@each_build
def test_the_whole_answer(build):
    assert replay(build).answer == build.answer, "if the new answer is right, run: python -m dev.examples accept"


@each_build
def test_an_answer_names_things(build):
    for headline in re.findall(r"(?m)^bazelw: .*(?:\n {8}\S.*)*", build.answer):
        assert not re.search(r"@NAME|\bthe target\b(?! (?:platform|pattern|//|@))|^bazelw: warning", headline)
    assert not re.search(r"(?<!\$)\{[a-z_]+\}|Traceback \(most", build.answer)


@each_build
def test_a_build_holds_nothing_of_the_machine_that_recorded_it(build):
    assert not re.search(rf"{re.escape(str(builds.REMEDIES.parent))}|bazelw?-lab|_bazel_root/", repr(build))


def ways_to_break(match, build):
    """A saved log shows no exit code, and may have lost the header that tells the kind."""
    ways = [(key, (NEVER,)) for key in ("any", "all") if getattr(match, key)]
    if match.symbols or match.typical_symbols:
        ways.append(("symbols", NEVER))
    if not build.saved:
        ways += [("kinds", ()), ("exit_codes", (99,))]
    if match.min_bazel:
        ways.append(("min_bazel", 99))
    if match.max_bazel:
        ways.append(("max_bazel", -1))
    return ways


@each_remedy
def test_a_broken_match_fails_its_example(remedy):
    tag = f"[{remedy.id}]"
    answered = [build for build in EXAMPLES[remedy.id].builds if tag in build.answer]
    if not answered and builds.paths()[remedy.id].parent.name in NOT_DONE:
        pytest.skip("it has no whole log yet")
    assert answered, "give it a whole log: see docs/writing-remedies.md"
    build = min(answered, key=lambda build: build.saved)
    for key, value in ways_to_break(remedy.match, build):
        answer = replay(
            build, lambda key=key, value=value: msgspec.structs.force_setattr(remedy.match, key, value)
        ).answer
        assert tag not in answer, key
        assert "Traceback (most" not in answer


def test_released_ids_still_resolve():
    released = Path(__file__).with_name("released-remedies.txt").read_text().split()
    assert len(released) == 129
    assert [name for name in released if name not in builtin.paths()] == []


OTHER_PROGRAMS = "apt bazelw bazelisk cargo docker gcloud git go keytool npm nvcc nvidia-smi pip pnpm uv xcode-select"


def unknown_flags(line):
    """Flags are Bazel's unless quoted, up to the name of another program or the `--` that ends Bazel's own."""
    own = re.split(rf"(?i)\b(?:{OTHER_PROGRAMS.replace(' ', '|')}) | -- ", line)[0]
    names = re.findall(r'(?<![\w=,"-])--([a-z][\w-]*)(?![\w*{/:-])', own)
    return [name for name in names if not flags.look_up(name) and not flags.is_startup(name)]


def test_every_flag_in_advice_exists():
    assert unknown_flags("pass --jobs=2 --nobatch --jbos=2, or run: git clone --depth=1") == ["jbos"]
    lines = [
        (remedy.id, line) for remedy in REMEDIES for line in (*remedy.advice, *(remedy.fix.flags if remedy.fix else ()))
    ]
    assert [(name, flag) for name, line in lines for flag in unknown_flags(line.replace("{host_}", "host_"))] == []


@pytest.mark.parametrize("prefix", ["2026-01-02T03:04:05.0000000Z ", "#12 3.456 ", "> ", "[some ci] ", "    "])
def test_examples_behind_a_prefix(prefix):
    examples = [
        (remedy, log)
        for remedy in REMEDIES
        if remedy.match.where is not Where.LIVE
        for log in EXAMPLES[remedy.id].match
    ]
    assert [
        log for remedy, log in examples if not fires(remedy, re.sub("(?m)^", prefix, log).replace("\n", "\r\n"))
    ] == []


@each_remedy
def test_shape(remedy):
    assert remedy.advice
    assert not remedy.check or callable(check_of(remedy))
    assert set(remedy.match.yields_to) <= set(builtin.paths()) - {remedy.id}
    assert remedy.check or not remedy.fix, "no fix without evidence"
    assert not (remedy.fix and remedy.fix.deletes and remedy.fix.level is Level.AUTO)


def nests_repeats(tree, is_inside=False):
    if isinstance(tree, tuple) and str(tree[0]).endswith("_REPEAT") and tree[1][1] > 1:
        return is_inside or nests_repeats(tree[1][2], True)
    return isinstance(tree, tuple | list | sre_parse.SubPattern) and any(
        nests_repeats(part, is_inside) for part in tree if part != ()
    )


def test_no_pattern_can_blow_up():
    assert nests_repeats(sre_parse.parse("(?:x|(a+))+b"))
    patterns = [pattern for remedy in REMEDIES for pattern in remedy.patterns]
    assert [
        pattern
        for pattern in patterns
        if nests_repeats(sre_parse.parse(pattern)) or re.search(r"(?<!\\)\.[*+]", re.sub(r"\[.*?\]", "", pattern))
    ] == []


def test_no_harmful_fix_is_offered():
    harmful = (
        r"nocheck_visibility|strict_java_deps=off|allow_yanked|lockfile_mode=off|ignore_all_rc|"
        r"unresolved-symbols|--privileged|chmod 777|strategy=(local|standalone)|touch WORKSPACE"
    )
    assert [remedy.id for remedy in REMEDIES if re.search(harmful, str((remedy.advice, remedy.fix)))] == []


def test_the_docs_page_is_true():
    assert catalogue_page.PAGE.read_text() == catalogue_page.render(), "run: python -m dev.catalogue_page"


def test_remedies_command(user):
    listed = user.bazelw("remedies").stdout
    assert all(remedy.id in listed for remedy in REMEDIES)
    assert "--linkopt=-latomic" in user.bazelw("remedies", "link-libatomic").stdout
    wrong = user.bazelw("remedies", "link-libatomc")
    assert (wrong.returncode, "did you mean 'link-libatomic'" in wrong.stderr) == (2, True)
