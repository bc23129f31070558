"""The format of a remedy, for the catalogue and for a team's own. docs/writing-remedies.md describes each key."""

from __future__ import annotations

import dataclasses
import re
from dataclasses import dataclass, field
from typing import Any, TypeVar

from bazelw.system.words import unknown

LEVELS = ("auto", "ask", "advice")
KINDS = ("link", "compile", "action", "error", "warning")
PLACEHOLDER = re.compile(r"\{([a-z_]+)\}")


class FormatError(ValueError):
    pass


@dataclass(frozen=True)
class Match:
    any: tuple[str, ...] = ()
    all: tuple[str, ...] = ()
    none: tuple[str, ...] = ()
    symbols: str = ""
    typical_symbols: str = ""
    kinds: tuple[str, ...] = KINDS[:-1]
    exit_codes: tuple[int, ...] = ()
    min_bazel: int = 0
    max_bazel: int = 0
    where: str = "anywhere"
    first_error_only: bool = False
    yields_to: tuple[str, ...] = ()


@dataclass(frozen=True)
class FixSpec:
    level: str = "ask"
    summary: str = ""
    flags: tuple[str, ...] = ()
    startup: tuple[str, ...] = ()
    condition: str = ""
    note: str = ""
    keep: str = ""
    remember: str = "configuration"
    backfires: tuple[str, ...] = ()
    restarts: bool = False
    transient: bool = False
    passing: bool = False
    deletes: bool = False


@dataclass(frozen=True)
class Examples:
    match: tuple[str, ...] = ()
    no_match: tuple[str, ...] = ()
    command: str = ""


@dataclass(frozen=True)
class Remedy:
    id: str
    title: str
    match: Match
    cause: str = ""
    advice: tuple[str, ...] = ()
    check: str = ""
    facts: dict[str, str] = field(default_factory=dict)
    fix: FixSpec | None = None
    examples: Examples = Examples()
    source: str = ""
    """The settings file that defines it; empty for the catalogue's."""

    @property
    def reader(self) -> str:
        return _CHECKS.get(self.check, ("", ""))[0]

    @property
    def probe(self) -> str:
        return _CHECKS.get(self.check, ("", ""))[1]


_CHECKS = {
    "command_option_misplaced": ("unknown-startup-option", "command-option-before-command"),
    "flag_removed": ("flag-age", "flag-source"),
    "flag_renamed": ("renamed-flag", "renamed-flag"),
    "flag_too_new": ("flag-age", "flag-source"),
    "flag_unknown": ("flag-age", "flag-source"),
    "launcher_splits_arguments": ("", "launcher-split"),
    "missing_target": ("no-target-given", "missing-target"),
    "mistyped_command": ("nearest-command", ""),
    "no_test_targets": ("", "tests-elsewhere"),
    "run_args_missing_separator": ("run-argument", "run-arguments"),
    "run_not_executable": ("", "runnable-targets"),
    "startup_option_misplaced": ("startup-option", "startup-option-after-command"),
    "typographic_characters": ("typographic", "typographic"),
    "undefined_config": ("", "undefined-config"),
    "ccache_in_sandbox": ("", "ccache-in-sandbox"),
    "cxx_standard_too_old": ("cxx-standard", "cxx-standard"),
    "header_missing_dep": ("", "header-owner"),
    "missing_std_include": ("standard-header", "forced-include"),
    "stale_toolchain": ("only-absolute-paths", "stale-toolchain"),
    "werror_new_compiler": ("warning-in-dependency", "warning-as-error"),
    "xnnpack_instructions": ("xnnpack-define", "xnnpack-instructions"),
    "corrupt_installation": ("", "corrupt-install-base"),
    "missing_cc": ("", "chosen-compiler"),
    "program_on_path": ("", "program-on-path"),
    "output_base_locked": ("", "lock-holder"),
    "system_library": ("", "system-library"),
    "link_fpic": ("", "position-independent"),
    "link_int128_helper": ("", "int128-helper"),
    "link_missing_dep": ("", "symbol-owner"),
    "link_tensorflow_framework": ("", "split-framework"),
    "other_linker": ("", "other-linker"),
    "failed_download": ("failed-download", ""),
    "download_transient": ("", "pause"),
    "proxy_variables": ("failed-download", "proxy-variables"),
    "tls_untrusted": ("failed-download", "trust-store"),
    "remote_cache_evicted": ("", "pause"),
    "remote_unavailable": ("", "remote-cache"),
    "compiler_out_of_memory": ("", "fewer-jobs"),
    "disk_full": ("", "fullest-disk"),
    "jvm_heap_too_small": ("", "more-heap"),
    "server_terminated": ("", "killed-server"),
    "pinned_version": ("", "pinned-version"),
    "native_rule_removed": ("load-statement", "removed-rule"),
    "pin_not_met": ("", "unmet-pin"),
    "workspace_disabled": ("", "workspace-file"),
    "configure_not_run": ("", "configure-not-run"),
    "dependency_cycle": ("cycle", "cycle"),
    "nearest_target": ("", "nearest-target"),
    "not_in_workspace": ("", "workspace-nearby"),
    "visibility": ("visibility", "visibility"),
}


_Table = TypeVar("_Table", Match, FixSpec, Examples, Remedy)
_TABLES: dict[str, Any] = {"Match": Match, "FixSpec | None": FixSpec, "Examples": Examples}
_SCALARS = {"str": (str, "text"), "int": (int, "a whole number"), "bool": (bool, "true or false")}
_CHOICES = {
    "level": LEVELS,
    "kinds": KINDS,
    "where": ("anywhere", "live", "log"),
    "remember": ("configuration", "targets", "never"),
}


def parse_remedy(table: object, source: str = "") -> Remedy:
    remedy = dataclasses.replace(_build(Remedy, table), source=source)
    if source:
        _check_own(remedy)
    return remedy


def _build(kind: type[_Table], table: object) -> _Table:
    if not isinstance(table, dict):
        raise FormatError(f"must be a table, not {table!r}")
    known = {one.name: one for one in dataclasses.fields(kind) if one.name != "source"}
    values = {}
    for key, value in table.items():
        if key not in known:
            raise FormatError(unknown("key", key, known))
        try:
            values[key] = _convert(value, str(known[key].type), _CHOICES.get(key))
        except FormatError as error:
            raise FormatError(f"{key}: {error}") from None
    for name, one in known.items():
        if name not in values and one.default is one.default_factory is dataclasses.MISSING:
            raise FormatError(f"the key '{name}' is missing")
    return kind(**values)


def _convert(value: object, annotation: str, choices: tuple[str, ...] | None) -> Any:
    if annotation in _TABLES:
        return _build(_TABLES[annotation], value)
    if annotation.startswith("tuple["):
        return tuple(_convert(item, annotation[6:9], choices) for item in (value if type(value) is list else [value]))
    if annotation.startswith("dict["):
        if not isinstance(value, dict):
            raise FormatError(f"must be a table, not {value!r}")
        return {key: _convert(item, "str", None) for key, item in value.items()}
    wanted, description = _SCALARS[annotation]
    if type(value) is not wanted:
        raise FormatError(f"must be {description}, not {value!r}")
    if choices and value not in choices:
        raise FormatError(unknown("value", str(value), choices))
    return value


def _check_own(remedy: Remedy) -> None:
    """The catalogue's tests hold it to the same, so that loading it need not compile every pattern."""
    match, fix = remedy.match, remedy.fix
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]*", remedy.id):
        raise FormatError(f"id: use lower-case letters, digits and dashes, not {remedy.id!r}")
    if remedy.check or match.typical_symbols:
        raise FormatError("checks are for the catalogue's remedies only")
    if not (match.any or match.symbols):
        raise FormatError("match: give `any` or `symbols`")
    for pattern in patterns_of(remedy):
        try:
            re.compile(pattern)
        except (re.error, OverflowError, RecursionError) as error:
            raise FormatError(f"{pattern!r} is no regular expression: {error}") from None
    if fix and fix.level != "advice" and not (fix.flags or fix.startup):
        raise FormatError("fix: give `flags` or `startup`")
    for flag in (*fix.flags, *fix.startup) if fix else ():
        if not re.match(r"--[\w/@{]", flag):
            raise FormatError(f"fix: write each flag as one word, --name=value, not {flag!r}")
        if set(PLACEHOLDER.findall(flag)) - {"host_"}:
            raise FormatError(f"fix: {flag!r} may use {{host_}} only, since a build's text must not choose a flag")


def patterns_of(remedy: Remedy) -> list[str]:
    match, backfires = remedy.match, remedy.fix.backfires if remedy.fix else ()
    return [*match.any, *match.all, *match.none, *backfires, *filter(None, [match.symbols, match.typical_symbols])]


def fill(template: str, facts: dict[str, str]) -> str:
    return PLACEHOLDER.sub(lambda found: facts.get(found[1], found[0]), template)
