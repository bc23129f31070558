"""A select() with no match, or with two."""

from __future__ import annotations

import re
import shlex

from bazelw.catalogue.phrases import say
from bazelw.model.failure import Failure
from bazelw.model.finding import Finding
from bazelw.model.label import Label
from bazelw.model.suspicion import Suspicion
from bazelw.probes import conditions, platforms
from bazelw.probes.build import Build, SavedLog, Source
from bazelw.probes.conditions import Condition
from bazelw.system.words import listing

_MOST_READ = 50
_MOST_SHOWN = 5
_OF_A_PLATFORM = re.compile(r"(?i)linux|darwin|mac|osx|windows|android|ios|x86|x64|k8|arm|aarch|wasm|cpu|os:")


def _listed(failure: Failure) -> list[Label]:
    """The conditions, which Bazel gives one to a line."""
    lines = (line.split() for line in failure.output[: _MOST_READ + 3])
    found = (Label.parse(words[-1]) for words in lines if words and re.match(r"(?:@\S*)?//\S*:\S*\w$", words[-1]))
    return list(dict.fromkeys(filter(None, found)))


def select_no_match_in_log(suspicion: Suspicion, log: SavedLog) -> Finding | None:
    found, labels = _with_cure_in_rule(suspicion.failure), _listed(suspicion.failure)
    branches = listing(map(platforms.name_of, labels), _MOST_SHOWN)
    return found.as_case("platforms", branches=branches) if _are_about_platforms(labels) else found


def select_no_match(suspicion: Suspicion, build: Build) -> Finding | None:
    found, labels = _with_cure_in_rule(suspicion.failure), _listed(suspicion.failure)
    known = conditions.read(build, labels)
    if met := [label for label, condition in known.items() if condition.holds_under(build, build.options)]:
        return found.as_case("other-configuration", condition=met[0].spelled_in())
    if any(condition.constraints for condition in known.values()):
        found = found.as_case(platform=platforms.described(build))
    rows = _table({label: _ways_to_meet(build, known[label]) for label in labels if label in known}) if known else []
    case = "" if not rows else "all-listed" if len(rows) == len(labels) else "some-listed"
    return found.as_case(case, row=rows, count=str(len(labels)))


def _are_about_platforms(labels: list[Label]) -> bool:
    return bool(labels) and all(_OF_A_PLATFORM.search(f"{label.package}:{label.name}") for label in labels)


def _with_cure_in_rule(failure: Failure) -> Finding:
    own = "add-branch-or-skip" if _are_about_platforms(_listed(failure)) else "add-default-branch"
    return Finding(facts={"otherwise": say(own if failure.owner.is_users else "patch-in-branch", owner=failure.owner)})


def _table(ways: dict[Label, str]) -> list[str]:
    """Those that a --config meets come first."""
    shown = sorted(ways, key=lambda label: not ways[label].startswith("--config"))[:_MOST_SHOWN]
    width = max(len(label.spelled_in()) for label in shown)
    return [f"{label.spelled_in():<{width}}  {ways[label]}" for label in shown]


def _ways_to_meet(build: Build, condition: Condition) -> str:
    configs = [flag for flag, options in platforms.with_each_config(build) if condition.holds_under(build, options)]
    needs = sorted(shlex.quote(str(setting)) for setting in condition.settings if not setting.given_by(build.options))
    if not Condition(constraints=condition.constraints).holds_under(build, build.options):
        fitting = platforms.having(build, condition.constraints)
        needs.append(
            f"--platforms={fitting[0]}"
            if fitting
            else say("platform-with", constraints=listing(sorted(condition.constraints)))
        )
    return ", or ".join([*configs[:2], " ".join(needs)])


def select_ambiguous(suspicion: Suspicion, source: Source) -> Finding | None:
    labels = _listed(suspicion.failure)
    known = conditions.read(source, labels) if isinstance(source, Build) else {}
    meanings = [known.get(label) or platforms.name_of(label) for label in labels]
    if len(labels) > 1 and len(set(meanings)) == 1:
        return Finding("aliases", {"names": listing(label.spelled_in() for label in labels)})
    if isinstance(source, SavedLog):
        return Finding()
    return Finding(
        facts={"why": [_why_it_holds(source, each, known[each]) for each in labels[:_MOST_SHOWN] if each in known]}
    )


def _why_it_holds(build: Build, label: Label, condition: Condition) -> str:
    reasons = []
    for setting in sorted(condition.settings, key=str):
        option = setting.given_by(build.options)
        reasons.append(f"{setting} ({build.origin(option) if option else say('default-or-transition')})")
    reasons += [say("platforms-constraint", name=name) for name in sorted(condition.constraints)]
    return say("holds-through", condition=label.spelled_in(), reasons=listing(reasons))
