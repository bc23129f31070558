import io
import re
import sys

import pytest

from bazelw.cli.explain import parse_command
from bazelw.diagnose import catalogue, matching
from bazelw.diagnose.logfile import diagnose_log
from bazelw.diagnose.readers import READERS
from bazelw.diagnose.remedy import PLACEHOLDER, patterns_of
from bazelw.parse import parser
from bazelw.probes.registry import PROBES
from dev import catalogue_page

if sys.version_info >= (3, 11):
    from re import _parser as sre_parse
else:
    import sre_parse

REMEDIES = catalogue.load()
each_remedy = pytest.mark.parametrize("remedy", REMEDIES, ids=lambda remedy: remedy.id)


def fires(remedy, log):
    """A remedy that only a probe can decide is judged by its suspicion."""
    if remedy.match.where == "live":
        return any(matching.suspect(remedy, failure, can_probe=True) for failure in parser.parse(log.encode(), True))
    found = diagnose_log(io.BytesIO(log.encode()), REMEDIES, {}, parse_command(remedy.examples.command))
    for diagnosis in found:
        assert not PLACEHOLDER.search(
            " ".join([diagnosis.title, diagnosis.cause, *diagnosis.advice, *map(str, diagnosis.fixes)])
        )
    return remedy.id in [diagnosis.id for diagnosis in found]


def test_every_file_loads():
    folder = next(iter(catalogue.paths().values())).parent.parent
    assert len(REMEDIES) == len(list(folder.rglob("*.toml"))) > 100


@each_remedy
def test_examples(remedy):
    assert remedy.examples.match
    assert remedy.examples.no_match
    assert [log for log in remedy.examples.match if not fires(remedy, log)] == []
    assert [log for log in remedy.examples.no_match if fires(remedy, log)] == []


@pytest.mark.parametrize("prefix", ["2026-01-02T03:04:05.0000000Z ", "#12 3.456 ", "> ", "[some ci] ", "    "])
def test_examples_behind_a_prefix(prefix):
    examples = [(remedy, log) for remedy in REMEDIES if remedy.match.where != "live" for log in remedy.examples.match]
    assert [
        log for remedy, log in examples if not fires(remedy, re.sub("(?m)^", prefix, log).replace("\n", "\r\n"))
    ] == []


@each_remedy
def test_shape(remedy):
    assert remedy.advice
    assert remedy.probe in ("", *PROBES)
    assert remedy.reader in ("", *READERS)
    assert set(remedy.match.yields_to) <= set(catalogue.paths()) - {remedy.id}
    assert remedy.probe or not remedy.fix, "no fix without evidence"
    assert not (remedy.fix and remedy.fix.deletes and remedy.fix.level == "auto")


def test_every_probe_and_reader_is_used():
    assert {remedy.probe for remedy in REMEDIES} - {""} == set(PROBES)
    assert {remedy.reader for remedy in REMEDIES} - {""} == set(READERS)


def nests_repeats(tree, is_inside=False):
    if isinstance(tree, tuple) and str(tree[0]).endswith("_REPEAT") and tree[1][1] > 1:
        return is_inside or nests_repeats(tree[1][2], True)
    return isinstance(tree, tuple | list | sre_parse.SubPattern) and any(
        nests_repeats(part, is_inside) for part in tree if part != ()
    )


def test_no_pattern_can_blow_up():
    assert nests_repeats(sre_parse.parse("(?:x|(a+))+b"))
    patterns = [pattern for remedy in REMEDIES for pattern in patterns_of(remedy)]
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
