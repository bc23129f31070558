"""What a condition of a select() asks for, and which options give it that."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from bazelw.bazel import query
from bazelw.bazel.query import Rule
from bazelw.bazel.rc import Option, Options
from bazelw.model.label import Label
from bazelw.probes import platforms
from bazelw.probes.build import Build

_MOST_ALIASES = 3
_TRUTH = {"true": "1", "yes": "1", "false": "0", "no": "0"}


@dataclass(frozen=True)
class Setting:
    """`name` is a flag of Bazel's, or the label of a Starlark flag."""

    name: str
    value: str

    def __str__(self) -> str:
        return f"--{self.name}={self.value}"

    def given_by(self, options: Options) -> Option | None:
        """The option that sets it so, unless a later one sets it otherwise."""
        aliases = dict(alias.partition("=")[::2] for alias in options.values("flag_alias"))
        for option in reversed(options):
            name, value = option.argument.name, option.argument.value
            if value is None:
                name, value = (name[2:], "0") if name.startswith("no") else (name, "1")
            if not self._is_called(aliases.get(name, name)):
                continue
            if _plain(value) == _plain(self.value):
                return option
            if self.name != "define" or value.partition("=")[0] == self.value.partition("=")[0]:
                return None
        return None

    def _is_called(self, name: str) -> bool:
        if "//" not in name or "//" not in self.name:
            return name == self.name
        ours, theirs = Label.parse(self.name), Label.parse(name)
        return bool(ours and theirs and ours.may_be(theirs))


def _plain(value: str) -> str:
    return _TRUTH.get(value.lower(), value)


@dataclass(frozen=True)
class Condition:
    settings: frozenset[Setting] = frozenset()
    constraints: frozenset[str] = frozenset()

    def holds_under(self, build: Build, options: Options) -> bool:
        """A flag that no option mentions does not count as met, though its default might."""
        if not all(setting.given_by(options) for setting in self.settings):
            return False
        return not self.constraints or self.constraints <= (platforms.constraints_under(build, options) or set())


def read(build: Build, labels: Sequence[Label]) -> dict[Label, Condition]:
    """Leaves out what it cannot read, such as a group of conditions."""
    found = {
        label: Condition(constraints=frozenset([platforms.name_of(label)]))
        for label in labels
        if platforms.is_standard(label)
    }
    pending = {label: label for label in labels if label not in found}
    for _ in range(_MOST_ALIASES):
        rules, asked, pending = query.rules(build.client, pending.values()), pending, {}
        for label, actual in asked.items():
            rule = next((rule for rule in rules if rule.label.may_be(actual)), None)
            if rule and rule.kind == "alias" and len(rule.inputs) == 1:
                (pending[label],) = rule.inputs
            elif rule and (condition := _condition_of(rule)):
                found[label] = condition
    return found


def _condition_of(rule: Rule) -> Condition | None:
    if rule.kind == "constraint_value":
        return Condition(constraints=frozenset([platforms.name_of(rule.label)]))
    if rule.kind != "config_setting":
        return None
    settings = [Setting(name, value) for name, value in _pairs(rule, "values")]
    settings += [Setting("define", f"{name}={value}") for name, value in _pairs(rule, "define_values")]
    for name, value in _pairs(rule, "flag_values"):
        flag = Label.parse(name)
        if not flag or _is_computed(flag):
            return None
        settings.append(Setting(flag.spelled_in(), value))
    return Condition(frozenset(settings), frozenset(map(platforms.name_of, rule.labels("constraint_values"))))


def _is_computed(flag: Label) -> bool:
    """The C++ toolchain sets this one, and no command line can."""
    return flag.name == "compiler" and flag.repo.apparent_name in ("bazel_tools", "rules_cc")


def _pairs(rule: Rule, attribute: str) -> list[tuple[str, str]]:
    pairs = rule.element.iterfind(f"dict[@name='{attribute}']/pair")
    return [(pair[0].get("value", ""), pair[1].get("value", "")) for pair in pairs if len(pair) == 2]
