"""Bazel's flags, from a table made of its releases' own help (dev/flag_table.py)."""

import os

# The releases that the table was made of.
RELEASES = ((0, 24), (2, 1), (4, 2), (5, 4), (6, 5), (7, 7), (8, 7), (9, 0))
NEWEST = RELEASES[-1][0]
STARTUP_WITH_VALUE = frozenset(
    """bazelrc command_port connect_timeout_secs digest_function experimental_cgroup_parent
    experimental_oom_more_eagerly_threshold extra_classpath failure_detail_out host_jvm_args host_jvm_profile
    install_base invocation_policy io_nice_level local_startup_timeout_secs macos_qos_class max_idle_secs output_base
    output_user_root server_javabase server_jvm_out unix_digest_hash_attribute_name""".split()  # noqa: SIM905
)
STARTUP_SWITCHES = frozenset(
    """autodetect_server_javabase batch batch_cpu_scheduling block_for_lock client_debug deep_execroot
    expand_configs_in_place experimental_remote_repo_contents_cache experimental_run_in_user_cgroup home_rc
    host_jvm_debug idle_server_tasks ignore_all_rc_files master_bazelrc preemptible quiet shutdown_on_low_sys_mem
    system_rc unlimit_coredumps watchfs windows_enable_symlinks workspace_rc write_command_log""".split()  # noqa: SIM905
)
SHORT_NAMES = {"c": "compilation_mode", "j": "jobs", "k": "keep_going", "s": "subcommands", "t": "cache_test_results"}


class Flag:
    """`kind` is "value", "switch" (it has a --no form) or "bare". `first` and `last` are major versions."""

    __slots__ = ("_command_set", "_no_op_since", "_switch_until", "first", "kind", "last", "name", "old_name")

    def __init__(self, row: str) -> None:
        self.name, self.kind, first, last, self._command_set, old_name, self._no_op_since, self._switch_until = (
            row.split()
        )
        self.first, self.last = int(first), int(last)
        self.old_name = "" if old_name == "-" else old_name

    @property
    def commands(self) -> list[str]:
        """Those that take it in any release."""
        return list(self._releases_by_command())

    def is_for(self, command: str, major: int) -> bool:
        """A release that the table has not seen is taken to be like the newest."""
        return min(major, NEWEST) in self._releases_by_command().get(command, ())

    def does_nothing_in(self, major: int) -> bool:
        return self._no_op_since != "-" and major >= int(self._no_op_since)

    def is_switch_in(self, major: int) -> bool:
        return self._switch_until != "-" and min(major, NEWEST) <= int(self._switch_until)

    def _releases_by_command(self) -> dict[str, range]:
        found = {}
        for entry in _row(self._command_set).split()[1].split(","):
            command, _, releases = entry.partition(":")
            first, last = map(int, releases.split("-")) if releases else (self.first, self.last)
            found[command] = range(first, last + 1)
        return found


_text = ""
_rows: dict[str, str] = {}


def _table() -> str:
    global _text
    if not _text:
        with open(os.path.join(os.path.dirname(__file__), "flags.txt"), encoding="utf-8") as file:
            _text = file.read()
    return _text


def _row(name: str) -> str:
    """Searching for the few rows that a command needs is quicker than splitting them all."""
    if name not in _rows:
        table = _table()
        start = table.find(f"\n{name} ") + 1
        _rows[name] = table[start : table.index("\n", start)] if start and " " not in name else ""
    return _rows[name]


def all_flags() -> list[Flag]:
    return [Flag(row) for row in _table().splitlines() if not row.startswith(("#", "@"))]


def names() -> list[str]:
    return [flag.name for flag in all_flags()]


def look_up(name: str) -> Flag | None:
    """The command flag that `name`, or its --no form, stands for."""
    if "@" in name:  # A Starlark flag, though the table's sets of commands are named so too.
        return None
    if row := _row(name):
        return Flag(row)
    row = _row(name.removeprefix("no"))
    return Flag(row) if " switch " in row else None


def has(name: str, version: tuple[int, ...]) -> bool | None:
    """Whether a release has a command flag. None if it lies between the table's releases, so that only it can tell."""
    flag = look_up(name)
    if not flag or not version:
        return None
    first = next(release for release in RELEASES if release[0] == flag.first)
    if version[:2] >= first and min(version[0], NEWEST) <= flag.last:
        return True
    was_absent = any(version[:2] <= release < first for release in RELEASES)
    is_gone = any(flag.last < release[0] <= version[0] for release in RELEASES)
    return False if was_absent or is_gone else None


def successor_of(name: str) -> Flag | None:
    """The flag of the newest release that still answers to this old name."""
    names = (name, name.removeprefix("no"))
    return next((flag for flag in all_flags() if flag.old_name in names and flag.last == NEWEST), None)


def releases_with_command(command: str) -> list[int]:
    """The major versions. Every command takes --color."""
    color = Flag(_row("color"))
    return [major for major in range(NEWEST + 1) if color.is_for(command, major)]


def is_startup(name: str) -> bool:
    return name in STARTUP_WITH_VALUE or name in STARTUP_SWITCHES or name.removeprefix("no") in STARTUP_SWITCHES


def takes_value(name: str) -> bool:
    """Also right for an option on the wrong side of the command, so that it can be moved whole."""
    if is_startup(name):
        return name in STARTUP_WITH_VALUE
    flag = look_up(name)
    return flag is not None and flag.kind == "value"
