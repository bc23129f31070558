"""Bazel's flags, from a table made of its releases' own help (dev/flag_table.py)."""

import os

NEWEST = 9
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

    __slots__ = ("commands", "first", "kind", "last", "name", "old_name")

    def __init__(self, row: str) -> None:
        self.name, self.kind, first, last, commands, old_name = row.split()
        self.first, self.last = int(first), int(last)
        self.commands = commands.split(",")
        self.old_name = "" if old_name == "-" else old_name


_rows: dict[str, str] = {}


def _table() -> dict[str, str]:
    if not _rows:
        with open(os.path.join(os.path.dirname(__file__), "flags.txt"), encoding="ascii") as file:
            _rows.update({row.partition(" ")[0]: row for row in file if not row.startswith("#")})
    return _rows


def names() -> list[str]:
    return list(_table())


def look_up(name: str) -> Flag | None:
    """The command flag that `name`, or its --no form, stands for."""
    if row := _table().get(name):
        return Flag(row)
    row = _table().get(name.removeprefix("no"))
    return Flag(row) if row and " switch " in row else None


def is_startup(name: str) -> bool:
    return name in STARTUP_WITH_VALUE or name in STARTUP_SWITCHES or name.removeprefix("no") in STARTUP_SWITCHES


def takes_value(name: str) -> bool:
    """Also right for an option on the wrong side of the command, so that it can be moved whole."""
    if is_startup(name):
        return name in STARTUP_WITH_VALUE
    flag = look_up(name)
    return flag is not None and flag.kind == "value"
