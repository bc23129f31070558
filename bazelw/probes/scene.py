"""One failed attempt as the probes see it, and their way of asking Bazel."""

from __future__ import annotations

import base64
import os
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from bazelw.bazel import flags, installs, pin, workspace
from bazelw.bazel.invocation import Invocation
from bazelw.bazel.locate import Bazel
from bazelw.bazel.rc import Option, Options, RcFiles
from bazelw.system import process

# Flags that write a file, upload, or change the output that a probe must read.
_SIDE_EFFECTS = re.compile(
    r"(?:no)?(?:experimental_)?(?:bes_|build_event|execution_log|profile|memory_profile|starlark_cpu_profile|explain"
    r"|invocation_id|build_request_id|remote_grpc_log|workspace_rules_log|target_pattern_file|color|curses|fetch$)"
)


@dataclass(eq=False)
class Scene:
    """`given` is `invocation` without the flags of fixes. `history` counts each remedy's fixes so far.

    While `is_running`, Bazel holds its lock and cannot be asked.
    """

    invocation: Invocation
    given: Invocation
    bazel: Bazel
    started: float
    default_targets: Mapping[str, Sequence[str]] = field(default_factory=dict)
    history: Counter[str] = field(default_factory=Counter)
    is_running: bool = False
    answers: dict[object, Any] = field(default_factory=dict)

    @property
    def root(self) -> str:
        return self.bazel.root or workspace.working_folder()

    @cached_property
    def rc(self) -> RcFiles:
        return RcFiles(self.invocation, self.bazel.root)

    @cached_property
    def options(self) -> Options:
        return self.rc.in_force(self.invocation)

    @cached_property
    def startup(self) -> Options:
        return self.rc.startup_in_force(self.invocation)

    @property
    def runs_remotely(self) -> bool:
        return bool(self.options.last("remote_executor"))

    def shown(self, path: str, line: int = 0) -> str:
        return workspace.shown(path, self.root) + (f":{line}" if line else "")

    def origin(self, option: Option) -> str:
        return self.shown(option.path, option.line) if option.path else "the command line"

    def ask(self, *words: str, seconds: float = 20) -> process.Result:
        """With the user's startup options, since any other would restart the server."""
        if self.is_running or self.invocation.reads_once:
            return process.Result(None)
        argv = [self.bazel.program, *self.invocation.startup, *words]
        return process.run(argv, seconds, env=self.bazel.environment(watching=True))

    @cached_property
    def release(self) -> str:
        named = installs.version_in_name(os.path.basename(os.path.realpath(self.bazel.path)))
        version = named or installs.ask_version(self.bazel.path, self.bazel.environment(watching=True))
        return version or installs.build_label(self.ask("version").stdout)

    def version(self) -> tuple[int, ...]:
        return pin.numbers(self.release)

    def knows_flag(self, name: str) -> bool:
        flag = flags.look_up(name)
        plain = (flag.name if flag else name if name in flags.STARTUP_WITH_VALUE else name.removeprefix("no")).encode()
        return b"\n" + bytes([len(plain)]) + plain in self._flags_as_proto  # Field 1 of a FlagInfo.

    @cached_property
    def _flags_as_proto(self) -> bytes:
        return base64.b64decode(self.ask("help", "flags-as-proto").stdout + "==")

    def flags_for(self, command: str) -> list[str]:
        """What makes `aquery` or `query` see the build as it was, so that the analysis cache survives the probe."""
        own = {id(option) for option in self.rc.in_force(Invocation((), command, ()))}
        wanted = "build" if command == "aquery" else command
        words = ["--collect_code_coverage"] if (self.invocation.command, command) == ("coverage", "aquery") else []
        for option in self.options:
            name = option.argument.name
            flag = flags.look_up(name)
            if not name or id(option) in own or name == "enable_platform_specific_config" or _SIDE_EFFECTS.match(name):
                continue
            if name == "config":
                # Its flags follow, spelled out. One from an rc file that we cannot see has to go as it is.
                is_wanted = wanted == "build" and option.argument.value not in self.rc.configs(self.invocation.command)
            else:
                is_wanted = wanted in flag.commands if flag else wanted == "build"
            if is_wanted:
                words.append(str(option.argument))
        return [*words, *(f"--{option.argument.name}=" for option in self.options if _is_event_sink(option))]


def _is_event_sink(option: Option) -> bool:
    return bool(
        option.path and re.fullmatch(r"bes_backend|build_event_(?:json|text|binary)_file", option.argument.name)
    )


_P = ParamSpec("_P")
_R = TypeVar("_R")


def once(ask: Callable[Concatenate[Scene, _P], _R]) -> Callable[Concatenate[Scene, _P], _R]:
    """Keeps the answer for as long as the scene lasts, since several remedies put the same question."""

    @wraps(ask)
    def remembering(scene: Scene, /, *args: _P.args, **kwargs: _P.kwargs) -> _R:
        key = (ask, args, tuple(kwargs.items()))
        if key not in scene.answers:
            scene.answers[key] = ask(scene, *args, **kwargs)
        answer: _R = scene.answers[key]
        return answer

    return remembering
