"""The tables of Bazel's Starlark API and of the rule sets."""

import pytest

from bazelw.knowledge import rule_sets, starlark_api
from bazelw.knowledge.starlark_api import Age, Span


@pytest.mark.parametrize(
    ("span", "version", "age"),
    [
        (Span(4, 7), (9, 0, 0), Age.TOO_OLD),
        (Span(4, 7), (6, 5, 0), Age.UNKNOWN),
        (Span(4, 7), (), Age.TOO_OLD),
        (Span(8, 9), (7, 7, 1), Age.TOO_NEW),
        (Span(8, 9), (), Age.TOO_NEW),
        (Span(6, 7), (), Age.UNKNOWN),
        (Span(6, 7), (5, 4, 1), Age.TOO_NEW),
        (Span(6, 7), (8, 0, 0), Age.TOO_OLD),
    ],
)
def test_the_age_of_code_that_uses_a_name_which_bazel_lacks(span, version, age):
    assert span.age_for(version) is age


def test_what_was_dropped_is_never_called_too_new():
    dropped = [span for span in starlark_api._table().values() if span.last < 9]
    assert len(dropped) > 1000
    assert {span.age_for((9, 0, 0)) for span in dropped} == {Age.TOO_OLD}


def test_names_and_parameters():
    assert starlark_api.of_name("to_json", "struct").last == 7
    assert starlark_api.of_name("getenv", "module_ctx").first == 7
    assert (starlark_api.of_name("depset"), starlark_api.of_parameter("depset", "transitive")) == (None, None)


@pytest.mark.parametrize(
    ("name", "module"),
    [("com_google_absl", "abseil-cpp"), ("io_bazel_rules_go", "rules_go"), ("zlib", "zlib"), ("rules_docker", None)],
)
def test_a_repository_is_known_by_its_old_name_and_only_if_it_is_published(name, module):
    assert rule_sets.module_called(name) == module


def test_every_home_is_in_a_published_module():
    homes = rule_sets.homes()
    assert homes["sh_test"].load("sh_test", "rules_shell") == 'load("@rules_shell//shell:sh_test.bzl", "sh_test")'
    assert [home.module for home in homes.values() if rule_sets.module_called(home.module) != home.module] == []
