import re

import platformdirs
import pytest

from bazelw.config import settings
from bazelw.model.mode import Mode, Permission
from bazelw.system import environ
from tests.user import CLONE

OWN = "[[remedy]]\nid = 'vpn'\ntitle = 't'\n"


def load(user, text):
    return settings.load(str(user.write({".bazelw.toml": text}).root))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_layers(user, monkeypatch, encoding):
    user.configure('mode = "ask"\nmax_attempts = 2\nremember = false')
    text = 'version = 1\r\nmode = "strict"\r\nmax_attempts = 3\r\ndefault_targets.test = "//t"\r\n'.encode(encoding)
    monkeypatch.setenv("BAZELW_MODE", "explain")
    found = load(user, text)
    assert (found.mode, found.max_attempts, found.remember, found.problems) == (Mode.EXPLAIN, 3, False, [])
    assert found.default_targets == {"test": ("//t",)}


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("moed = 'ask'", "unknown key 'moed'; did you mean 'mode'?"),
        ("mode = ['ask']", "mode: must be text, not a list"),
        ("max_attempts = true", "max_attempts: must be a whole number"),
        ("remember = 'no'", "remember: must be true or false"),
        ("default_targets = ['--flag']", "default_targets: must be a list of targets"),
        ("remedies.missing-targte = 'off'", "did you mean 'missing-target'?"),
        ("remedies.missing-target = 'of'", "remedies.missing-target: unknown permission 'of'; did you mean 'off'?"),
        ("remedies.corrupt-installation = 'auto'", "only your own config file"),
        ("remedy.id = 'x'", "with two brackets"),
        (OWN, "remedy 1: the key 'match' is missing"),
        (OWN + "match.anny = 'x'", "match: unknown key 'anny'; did you mean 'any'?"),
        (OWN + "match.any = '('", "is no regular expression"),
        (OWN + "match.any = 'x'\ncheck = 'corrupt_installation'", "for the catalogue's remedies only"),
        (OWN + "match.any = '(?P<x>.*)'\nfix.flags = '--copt={x}'", "must not choose a flag"),
        (OWN + "match.any = 'x'\nfix = { flags = '--x', level = 'safe-edit' }", "cannot edit files"),
        ("max_attempts = 21", "max_attempts: must be a whole number from 1 to 20"),
    ],
)
def test_a_bad_key_is_named_and_the_rest_holds(user, text, problem):
    found = load(user, "version = 1\n" + ("remember = false\n" if "remember" not in text else "mode = 'ask'\n") + text)
    (reported,) = found.problems
    assert reported.startswith(f"{user.root}/.bazelw.toml: ")
    assert problem in reported
    assert found.mode is Mode.ASK or not found.remember
    assert (set(found.permissions.values()) - {Permission.ADVICE}, found.own_remedies) == (set(), {})


@pytest.mark.parametrize("text", [b"mode = ", b"mode = '\xff'", b"version = 2\nmode = 'off'"])
def test_a_file_that_cannot_be_read_makes_it_change_nothing(user, text):
    found = load(user, text)
    assert (found.mode, len(found.problems), "is ignored" in found.problems[0]) == (Mode.EXPLAIN, 1, True)


@pytest.mark.parametrize("text", ["mode = 'strcit'", "mode = 1", "Mode = 'auto'", "mdoe = 'strict'"])
def test_so_does_a_mode_that_cannot_be_read(user, text):
    found = load(user, text)
    assert (found.mode, "changes nothing" in found.problems[0]) == (Mode.EXPLAIN, True)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('mode =\u00a0"ask"', "the invisible '\\xa0'"),
        ('mode = "ask"\rremember = true', "the invisible '\\r'"),
        ('version = "1"', "version: must be a whole number, not text"),
    ],
)
def test_a_mistake_that_is_hard_to_see_is_named(user, text, cause):
    assert cause in load(user, text).problems[0]


def test_only_the_users_own_file_can_consent_to_edits(user):
    user.write({".bazelw.toml": 'mode = "fix"'})
    loaded = settings.load(str(user.root))
    assert (loaded.mode, "cannot consent to edits" in loaded.problems[0]) == (Mode.AUTO, True)
    user.configure('mode = "fix"')
    assert settings.load(str(user.root)).mode is Mode.FIX


def test_letter_case_and_stray_spaces_in_a_value_do_not_matter(user):
    found = load(user, "mode = ' Strict '\ndefault_targets = ' //a '\nremedies.proxy = 'OFF'")
    assert (found.mode, found.permissions, found.problems) == (Mode.STRICT, {"proxy": Permission.OFF}, [])
    assert found.default_targets["build"] == ("//a",)


def test_a_teams_remedy_keeps_an_id_that_the_catalogue_takes(user):
    found = load(user, OWN.replace("vpn", "proxy") + "match.any = 'x'")
    assert [remedy.title for remedy in found.remedies() if remedy.id == "proxy"] == ["t"]


def test_every_key_of_a_released_remedy_is_still_read(user):
    found = load(user, (CLONE / "tests/unit/settings-version-1.toml").read_text())
    assert (found.problems, found.own_remedies["vpn"].fix.is_transient) == ([], True)


@pytest.mark.parametrize("page", ["settings.md", "writing-remedies.md"])
def test_the_examples_in_the_docs_are_valid(user, page):
    found = load(user, re.search(r"(?s)```toml\n(.*?)```", (CLONE / "docs" / page).read_text())[1])
    assert found.problems == []
    assert found.permissions or found.own_remedies


@pytest.mark.parametrize("base", [None, "/elsewhere"])
def test_folders_are_those_of_platformdirs(monkeypatch, base):
    for kind in ("CONFIG", "STATE", "CACHE") if base else ():
        monkeypatch.setenv(f"XDG_{kind}_HOME", f"{base}/{kind}")
    theirs = platformdirs.PlatformDirs("bazelw")
    ours = (environ.config_folder(), environ.state_folder(), environ.cache_folder())
    assert ours == (theirs.user_config_dir, theirs.user_state_dir, theirs.user_cache_dir)
