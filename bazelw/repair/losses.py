"""What an edit has cost, by Bazel's records from before and after it. These are pure functions."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping

from bazelw.bazel.records import Loaded, LoadedRule, State, package_of
from bazelw.model.label import Label
from bazelw.project.plans import labels
from bazelw.project.reach import Reach

_WHAT_BECAME = {State.FAILED: "no longer analyses", State.INCOMPATIBLE: "would be skipped as incompatible"}


def dropped(before: Loaded, after: Loaded, reach: Reach, ignored: Collection[str] = ()) -> str:
    """Names a target that is gone. Those in the `ignored` folders are meant to go."""
    for label, rule in before.items():
        is_excused = reach.changes_versions and rule.is_helper and not rule.is_test
        if label not in after and not is_excused and not _is_under(label, ignored):
            return f"{label} would no longer load"
        if label in after and rule.is_test and not after[label].is_test:
            return f"{label} would no longer be a test"
    return ""


def affected(before: Loaded, after: Loaded, reach: Reach) -> set[str]:
    """The rules whose analysis the edit may change."""
    if not reach.is_in_build_files:
        return set(after)
    changed = {label for label, rule in after.items() if before.get(label) != rule}
    # That a source file is exported, and to whom, is in no rule.
    declared = {*after, *(output for rule in after.values() for output in rule.outputs)}
    for label, rule in after.items():
        if any(package_of(each) in reach.edited - {package_of(label)} for each in rule.inputs - declared):
            changed.add(label)
    return with_dependents(changed, after)


def with_dependents(starts: Iterable[str], rules: Loaded) -> set[str]:
    users: dict[str, list[str]] = {}
    for label, rule in rules.items():
        for each in rule.inputs:
            users.setdefault(each, []).append(label)
    found = set(starts) & rules.keys()
    queue = list(found)
    while queue:
        label = queue.pop()
        new = {user for each in (label, *rules[label].outputs) for user in users.get(each, ())} - found
        found |= new
        queue += new
    return found


def skipped(cured: Iterable[str], after: Loaded, states: Mapping[str, State]) -> str:
    """Names a rule whose failure has gone only since it is no longer built. One may say itself that it is not to be."""
    for label in sorted(label for label in cured if states.get(label) is State.INCOMPATIBLE):
        if not any(attribute == "target_compatible_with" for attribute, _ in after[label].values):
            return f"{label} {_WHAT_BECAME[State.INCOMPATIBLE]}"
    return ""


def doubts(
    before: Loaded, after: Loaded, states: Mapping[str, State], reach: Reach, replaced: Collection[str]
) -> dict[str, str]:
    """What is wrong with each rule now. That is a loss only if the rule worked before.

    The edits are meant to take out the `replaced` strings, such as a misspelt label.
    """
    sources = {each for rule in after.values() for each in rule.inputs}
    found = {}
    for label in sorted(states.keys() & before.keys()):
        if states[label] is not State.ANALYSED:
            found[label] = f"{label} {_WHAT_BECAME[states[label]]}"
        elif reach.changes_versions:
            lost = (each for each in before[label].inputs if each.startswith("//") and each not in before)
            if source := min((each for each in lost if each not in sources), default=""):
                found[label] = f"{label} would lose {source}"
        elif change := _taken_from(before[label], after[label], package_of(label), replaced):
            found[label] = f"{label} would {change}"
    return found


def is_loss(before: State, after: State) -> bool:
    """For a rule that is in doubt."""
    return before is State.ANALYSED or (before is State.INCOMPATIBLE and after is State.FAILED)


def _taken_from(old: LoadedRule, new: LoadedRule, package: str, replaced: Collection[str]) -> str:
    if old.kind != new.kind:
        return f"become a {new.kind}"
    for attribute, value in sorted(old.values - new.values):
        label, meant = Label.parse(value), (labels.as_read(text, package) for text in replaced)
        is_meant = value in replaced or (label and any(label.may_be(each) for each in meant if each))
        if attribute != "visibility" and not is_meant:
            return f"lose {value} from its {attribute}"
    return ""


def _is_under(label: str, folders: Collection[str]) -> bool:
    return any(f"{package_of(label)}/".startswith(f"{folder}/") for folder in folders)
