import ast
import inspect
import re
import sys
from pathlib import Path

import pytest
from msgspec import structs

from bazelw.catalogue import builtin, location, phrases
from bazelw.diagnose import advice, registry
from bazelw.knowledge import flags
from bazelw.model.change import Level
from bazelw.model.remedy import PLACEHOLDER, Case, FixSpec, Match, Remedy, Where
from dev import catalogue_page
from dev.examples import builds, conditions, record
from dev.examples.replay import replay

if sys.version_info >= (3, 11):
    from re import _parser as sre_parse
else:
    import sre_parse

REMEDIES = builtin.load()
BY_ID = {remedy.id: remedy for remedy in REMEDIES}
each_remedy = pytest.mark.parametrize("remedy", REMEDIES, ids=lambda remedy: remedy.id)
EXAMPLES = builds.of_all()
BUILDS = {f"{name}-{number}": build for name in EXAMPLES for number, build in enumerate(EXAMPLES[name].builds, 1)}
PACKAGE = Path(inspect.getfile(builtin)).parents[1]
SOURCES = {path: path.read_text() for path in PACKAGE.rglob("*.py")}


def test_every_file_loads_and_has_examples():
    in_files = [remedy.id for path in location.remedy_files() for remedy in builtin.in_file(Path(path))]
    assert sorted(in_files) == sorted(BY_ID) == sorted(EXAMPLES)
    assert all(builtin.find(remedy_id) == BY_ID[remedy_id] for remedy_id in in_files[::7])


@each_remedy
def test_the_examples_show_every_pattern_and_condition(remedy):
    assert list(conditions.gaps(remedy, EXAMPLES[remedy.id])) == []
    for log in EXAMPLES[remedy.id].match:
        for found in conditions.diagnosed(log, [remedy], EXAMPLES[remedy.id].command):
            assert not PLACEHOLDER.search(" ".join([found.title, found.cause, *found.advice, *map(str, found.fixes)]))


@pytest.mark.parametrize("key", ["any", "all", "none", "kinds", "exit_codes", "owners", "max_bazel", "where", "tier"])
def test_the_examples_notice_a_condition_that_is_lost(key):
    default = getattr(Match(), key)
    having = [remedy for remedy in REMEDIES if getattr(remedy.match, key) != default]
    if key == "all":  # The loss of one that fills a placeholder shows in the answer.
        having = [remedy for remedy in having if not any("(?P<" in pattern for pattern in remedy.match.all)]
    assert having
    for remedy in having[:: len(having) // 12 + 1]:
        value = ("a message that no tool prints",) if key == "any" else default
        broken = structs.replace(remedy, match=structs.replace(remedy.match, **{key: value}))
        assert list(conditions.gaps(broken, EXAMPLES[remedy.id])), remedy.id


@pytest.mark.parametrize("name", BUILDS)
def test_the_whole_answer(name):
    hint = "if the new answer is right, run: python -m dev.examples accept"
    assert replay(BUILDS[name]).answer == BUILDS[name].answer, hint


def test_an_answer_names_things():
    for name, build in BUILDS.items():
        for headline in re.findall(r"(?m)^bazelw: .*(?:\n {8}\S.*)*", build.answer):
            assert not re.search(r"@NAME|\bthe target\b(?! (?:platform|pattern|//|@))|^bazelw: warning", headline), name
        assert not re.search(r"(?<!\$)\{[a-z_]+\}|Traceback \(most", build.answer), name


def test_no_build_holds_anything_of_the_machine_that_recorded_it():
    local = re.compile(rf"{re.escape(str(builds.EXAMPLES.parents[1]))}|bazelw?-lab|_bazel_root/")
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
    said = {remedy.id: " ".join([remedy.cause, *words_of(remedy), remedy.fix_spec.note]) for remedy in REMEDIES}
    assert [name for name, text in said.items() if re.search(r"\buntested\b|\bthe lab\b|\bour tests\b", text)] == []


def test_a_released_id_is_in_the_catalogue_or_retired():
    released = set(Path(__file__).with_name("released-remedies.txt").read_text().split())
    assert sorted(released - set(BY_ID)) == builtin.retired_ids()
    changelog = (PACKAGE.parent / "CHANGELOG.md").read_text()
    assert [name for name in builtin.retired_ids() if f"`{name}`" not in changelog] == []


def words_of(remedy):
    return [*remedy.advice, *(line for case in remedy.cases.values() for line in case.advice or ())]


def unknown_flags(line):
    names = [flag.name for flag in advice.flags_in(line)]
    return [name for name in names if not flags.look_up(name) and not flags.is_startup(name)]


def test_every_flag_in_advice_exists():
    assert unknown_flags("pass --jobs=2 --nobatch --jbos=2, or run: git clone --depth=1") == ["jbos"]
    lines = [(remedy.id, line) for remedy in REMEDIES for line in (*words_of(remedy), *remedy.fix_spec.flags)]
    assert [(name, flag) for name, line in lines for flag in unknown_flags(line.replace("{host_}", "host_"))] == []


@pytest.mark.parametrize("prefix", ["2026-01-02T03:04:05.0000000Z ", "#12 3.456 ", "> ", "[some ci] ", "    "])
def test_examples_behind_a_prefix(prefix):
    missed = []
    for remedy in (remedy for remedy in REMEDIES if remedy.match.where is not Where.LIVE):
        examples = EXAMPLES[remedy.id]
        for log in examples.match:
            if not conditions.diagnosed(re.sub("(?m)^", prefix, log).replace("\n", "\r\n"), [remedy], examples.command):
                missed.append(log)
    assert missed == []


def test_shapes():
    for remedy in REMEDIES:
        assert words_of(remedy), remedy.id
        assert not remedy.match.yields_to and not remedy.match.fallback, f"{remedy.id}: give it a tier"
        assert remedy.check or not remedy.fix, f"{remedy.id}: no fix without evidence"
        assert not (remedy.fix and remedy.fix.deletes and remedy.fix.level is Level.AUTO), remedy.id


def test_the_registry_has_each_check_once_and_no_other():
    assert not registry.EITHER.keys() & {*registry.LIVE, *registry.SAVED}
    assert {remedy.check for remedy in REMEDIES} - {""} == {*registry.LIVE, *registry.SAVED, *registry.EITHER}


@pytest.mark.parametrize(
    ("table", "is_live", "source"), [("LIVE", True, "Build"), ("SAVED", False, "SavedLog"), ("EITHER", True, "Source")]
)
def test_a_check_is_registered_for_the_source_that_it_takes(table, is_live, source):
    for name in getattr(registry, table):
        check = registry.check_of(Remedy("x", "x", Match(), check=name), is_live)
        _, second = inspect.signature(check).parameters.values()
        assert getattr(second.annotation, "__name__", second.annotation) == source, name


def texts_given_to(names, sources):
    """The strings that they give as the first argument of such a call, or as its `case`."""
    for source in sources:
        for call in (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call)):
            if getattr(call.func, "id", getattr(call.func, "attr", "")) in names:
                for first in [*call.args[:1], *(word.value for word in call.keywords if word.arg == "case")]:
                    options = [first.body, first.orelse] if isinstance(first, ast.IfExp) else [first]
                    yield from (each.value for each in options if isinstance(each, ast.Constant) and each.value)


def test_every_phrase_and_case_that_the_code_names_exists():
    speaking = [source for source in SOURCES.values() if "phrases import say" in source]
    assert set(texts_given_to({"say", "saying"}, speaking)) <= set(phrases.load())
    assert set(texts_given_to({"Finding", "as_case"}, SOURCES.values())) <= {
        name for remedy in REMEDIES for name in remedy.cases
    }


def source_of(remedy):
    return inspect.getsource(registry.check_of(remedy, is_live=True))


def test_no_phrase_or_case_is_out_of_reach():
    code = "".join(SOURCES.values())
    # A check that looks into `remedy.cases` chooses by a name from the log, such as a flag's.
    by_code = [remedy for remedy in REMEDIES if not remedy.check or "remedy.cases" not in source_of(remedy)]
    cases = [name for each in by_code for name, case in each.cases.items() if not (case.when or case.owners)]
    assert [name for name in (*phrases.load(), *cases) if not re.search(f"[\"']{name}[\"']", code)] == []


def test_a_check_holds_no_sentence():
    sentence = re.compile(r"(?:\b[A-Za-z][a-z]*,? ){6}")
    found = []
    for path in (path for path in SOURCES if path.parent.is_relative_to(PACKAGE / "checks")):
        nodes = list(ast.walk(ast.parse(SOURCES[path])))
        docstrings = [node.value for node in nodes if isinstance(node, ast.Expr)]
        for call in (node for node in nodes if isinstance(node, ast.Call)):
            if getattr(call.func, "id", getattr(call.func, "attr", "")) in ("Finding", "as_case", "Note", "Fix", "fix"):
                texts = (node for node in ast.walk(call) if isinstance(node, ast.Constant) and node not in docstrings)
                found += [node.value for node in texts if sentence.search(str(node.value))]
    assert found == []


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
    assert [remedy.id for remedy in REMEDIES if re.search(harmful, str((words_of(remedy), remedy.fix)))] == []


def test_the_docs_page_is_true():
    assert catalogue_page.PAGE.read_text() == catalogue_page.render(), "run: python -m dev.catalogue_page"


def test_remedies_command(user):
    listed = user.bazelw("remedies").stdout
    assert all(remedy.id in listed for remedy in REMEDIES)
    assert "--linkopt=-latomic" in user.bazelw("remedies", "link-libatomic").stdout
    assert "go_sdk" in user.bazelw("remedies", "ruleset-toolchain-missing").stdout
    wrong = user.bazelw("remedies", "link-libatomc")
    assert (wrong.returncode, "did you mean 'link-libatomic'" in wrong.stderr) == (2, True)


def test_the_manual_names_every_key():
    manual = catalogue_page.PAGE.with_name("writing-remedies.md").read_text()
    keys = {key for table in (Match, FixSpec, Case, builds.Build, builds.Variation) for key in table.__struct_fields__}
    assert [key for key in keys if f"`{key}`" not in manual] == []
