"""Asks Bazel about a command that has just run, without disturbing its server or its analysis cache."""

from __future__ import annotations

import base64
import os
import re
from functools import cached_property

from bazelw.bazel import flags, installs, pin
from bazelw.bazel.invocation import Invocation
from bazelw.bazel.locate import Bazel
from bazelw.bazel.rc import Option, Options, RcFiles
from bazelw.system import process

# Flags that write a file, upload, or change the output that a check must read.
_SIDE_EFFECTS = re.compile(
    r"(?:no)?(?:experimental_)?(?:bes_|build_event|execution_log|profile|memory_profile|starlark_cpu_profile|explain"
    r"|invocation_id|build_request_id|remote_grpc_log|workspace_rules_log|target_pattern_file|color|curses|fetch$)"
)


class Client:
    """While `is_running`, Bazel holds its lock and cannot be asked."""

    def __init__(self, bazel: Bazel, invocation: Invocation, is_running: bool = False) -> None:
        self.bazel, self.invocation, self.is_running = bazel, invocation, is_running
        self._replies: dict[tuple[str, ...], process.Result] = {}

    @cached_property
    def rc(self) -> RcFiles:
        return RcFiles(self.invocation, self.bazel.root, self.bazel.label)

    @cached_property
    def options(self) -> Options:
        return self.rc.in_force(self.invocation)

    @cached_property
    def startup(self) -> Options:
        return self.rc.startup_in_force(self.invocation)

    def ask(self, *arguments: str, seconds: float = 20) -> process.Result:
        """As `run`, but the reply is kept, since several checks put the same question."""
        if arguments not in self._replies:
            self._replies[arguments] = self.run(*arguments, seconds=seconds)
        return self._replies[arguments]

    def run(self, *arguments: str, seconds: float) -> process.Result:
        """With the user's startup options, since any other would restart the server."""
        if self.is_running or self.invocation.reads_once:
            return process.Result(None)
        argv = [self.bazel.program, *self.invocation.startup, *arguments]
        return process.run(argv, seconds, env=self.bazel.environment(watching=True))

    @cached_property
    def release(self) -> str:
        named = installs.version_in_name(os.path.basename(os.path.realpath(self.bazel.path)))
        version = named or installs.ask_version(self.bazel.path, self.bazel.environment(watching=True))
        return version or installs.build_label(self.ask("version").stdout)

    @property
    def version(self) -> tuple[int, ...]:
        """Empty if it is unknown."""
        return pin.numbers(self.release)

    def knows_flag(self, name: str) -> bool:
        if flag := flags.look_up(name):
            name = flag.name
        elif name not in flags.STARTUP_WITH_VALUE:
            name = name.removeprefix("no")
        return b"\n" + bytes([len(name)]) + name.encode() in self._flags_as_proto  # Field 1 of a FlagInfo.

    @cached_property
    def _flags_as_proto(self) -> bytes:
        return base64.b64decode(self.ask("help", "flags-as-proto").stdout + "==")

    def flags_for(self, command: str) -> list[str]:
        """What makes `aquery` or `query` see the build as it was, so that the analysis cache survives."""
        read_anyway = {id(option) for option in self.rc.in_force(Invocation((), command, ()))}
        wanted = [option for option in self.options if id(option) not in read_anyway and self._passes(option, command)]
        arguments = [str(option.argument) for option in wanted]
        if (self.invocation.command, command) == ("coverage", "aquery"):
            arguments.insert(0, "--collect_code_coverage")
        return [*arguments, *(f"--{option.argument.name}=" for option in self.options if _is_event_sink(option))]

    def _passes(self, option: Option, command: str) -> bool:
        name, is_configured = option.argument.name, command == "aquery"
        if not name or name == "enable_platform_specific_config" or _SIDE_EFFECTS.match(name):
            return False
        if name == "config":
            # Its flags follow, spelled out. One from an rc file that we cannot see has to go as it is.
            return is_configured and option.argument.value not in self.rc.configs(self.invocation.command)
        flag = flags.look_up(name)
        if not flag:
            return is_configured
        return ("build" if is_configured else command) in flag.commands


def _is_event_sink(option: Option) -> bool:
    is_sink = re.fullmatch(r"bes_backend|build_event_(?:json|text|binary)_file", option.argument.name)
    return bool(option.path and is_sink)
