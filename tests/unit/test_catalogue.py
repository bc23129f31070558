import io
import re
import sys
from pathlib import Path

import pytest

from bazelw.catalogue import builtin
from bazelw.cli.explain import parse_command
from bazelw.diagnose import advice, matching
from bazelw.diagnose.engine import check_of
from bazelw.diagnose.saved_log import diagnose_log
from bazelw.knowledge import flags
from bazelw.model.change import Level
from bazelw.model.failure import Failure
from bazelw.model.remedy import PLACEHOLDER, FixSpec, Match, Where
from bazelw.parse import parser
from dev import catalogue_page
from dev.examples import builds, mutation, record

if sys.version_info >= (3, 11):
    from re import _parser as sre_parse
else:
    import sre_parse

REMEDIES = builtin.load()
BY_ID = {remedy.id: remedy for remedy in REMEDIES}
each_remedy = pytest.mark.parametrize("remedy", REMEDIES, ids=lambda remedy: remedy.id)
EXAMPLES = {remedy_id: builds.read(path) for remedy_id, path in builds.paths().items()}
BUILDS = {f"{name}-{number}": build for name in EXAMPLES for number, build in enumerate(EXAMPLES[name].builds, 1)}


def fires(remedy, log, among=REMEDIES):
    """A remedy that only a live check can decide is judged by its suspicion."""
    if remedy.match.where is Where.LIVE:
        failures = [message for message in parser.parse(log.encode(), True) if isinstance(message, Failure)]
        return any(matching.suspect(remedy, failure, is_live=True) for failure in failures)
    found = diagnose_log(io.BytesIO(log.encode()), among, {}, parse_command(EXAMPLES[remedy.id].command))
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


@pytest.mark.parametrize("name", BUILDS)
def test_the_whole_answer(name):
    """The same replay shows that the example would fail if any key of the remedy's match were broken."""
    build, remedy = BUILDS[name], BY_ID[name.rpartition("-")[0]]
    answer, still_matching = mutation.replay_with_mutants(build, remedy)
    assert answer == build.answer, "if the new answer is right, run: python -m dev.examples accept"
    if f"[{remedy.id}]" in answer:
        assert still_matching == {mutation.INTACT}


def test_an_answer_names_things():
    for name, build in BUILDS.items():
        for headline in re.findall(r"(?m)^bazelw: .*(?:\n {8}\S.*)*", build.answer):
            assert not re.search(r"@NAME|\bthe target\b(?! (?:platform|pattern|//|@))|^bazelw: warning", headline), name
        assert not re.search(r"(?<!\$)\{[a-z_]+\}|Traceback \(most", build.answer), name


def test_no_build_holds_anything_of_the_machine_that_recorded_it():
    local = re.compile(rf"{re.escape(str(builds.REMEDIES.parent))}|bazelw?-lab|_bazel_root/")
    assert [name for name, build in BUILDS.items() if local.search(repr(build))] == []


def test_no_build_holds_a_copy_of_one_of_bazels_files():
    copied = {
        "install/embedded_tools/MODULE.bazel": '# A note.\nbazel_dep(name = "a", version = "1", repo_name = None)\n'
    }
    assert list(record.without_bazels_text(copied).values()) == ['bazel_dep(name = "a", version = "1")\n']
    assert [
        name for name, build in BUILDS.items() if record.without_bazels_text(build.output_base) != build.output_base
    ] == []


def test_users_hear_nothing_of_the_projects_own_tests():
    said = {remedy.id: " ".join([remedy.cause, *remedy.advice, remedy.fix_spec.note]) for remedy in REMEDIES}
    assert [name for name, text in said.items() if re.search(r"\buntested\b|\bthe lab\b|\bour tests\b", text)] == []


def test_every_remedy_answers_a_whole_log():
    lacking = [
        remedy.id
        for remedy in REMEDIES
        if not any(f"[{remedy.id}]" in build.answer for build in EXAMPLES[remedy.id].builds)
    ]
    assert lacking == [], "give each a whole log: see docs/writing-remedies.md"


def test_released_ids_still_resolve():
    released = Path(__file__).with_name("released-remedies.txt").read_text().split()
    assert len(released) == 129
    assert [name for name in released if name not in builtin.paths()] == []


def unknown_flags(line):
    names = [flag.name for flag in advice.flags_in(line)]
    return [name for name in names if not flags.look_up(name) and not flags.is_startup(name)]


def test_every_flag_in_advice_exists():
    assert unknown_flags("pass --jobs=2 --nobatch --jbos=2, or run: git clone --depth=1") == ["jbos"]
    lines = [
        (remedy.id, line) for remedy in REMEDIES for line in (*remedy.advice, *(remedy.fix.flags if remedy.fix else ()))
    ]
    assert [(name, flag) for name, line in lines for flag in unknown_flags(line.replace("{host_}", "host_"))] == []


@pytest.mark.parametrize("prefix", ["2026-01-02T03:04:05.0000000Z ", "#12 3.456 ", "> ", "[some ci] ", "    "])
def test_examples_behind_a_prefix(prefix):
    missed = []
    for remedy in (remedy for remedy in REMEDIES if remedy.match.where is not Where.LIVE):
        rivals = [BY_ID[name] for name in remedy.match.yields_to]
        for log in EXAMPLES[remedy.id].match:
            if not fires(remedy, re.sub("(?m)^", prefix, log).replace("\n", "\r\n"), among=[remedy, *rivals]):
                missed.append(log)
    assert missed == []


def test_shapes():
    for remedy in REMEDIES:
        assert remedy.advice, remedy.id
        assert not remedy.check or callable(check_of(remedy)), remedy.id
        assert set(remedy.match.yields_to) <= set(BY_ID) - {remedy.id}, remedy.id
        assert remedy.check or not remedy.fix, f"{remedy.id}: no fix without evidence"
        assert not (remedy.fix and remedy.fix.deletes and remedy.fix.level is Level.AUTO), remedy.id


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


def test_the_manual_names_every_key():
    manual = catalogue_page.PAGE.with_name("writing-remedies.md").read_text()
    keys = {key for table in (Match, FixSpec, builds.Build) for key in table.__struct_fields__}
    assert [key for key in keys if f"`{key}`" not in manual] == []
