"""What the launcher did for this command, and the plan that is left for its next time.

A plan is only a cache. Its fields end in NUL. The first is the key, and each of the others starts with a letter:

    f  a stamp, a tab and a path: a file that must not have changed
    w  a word of Bazel's command line
    a  a word that the user typed, by its distance from the end, since it may be a secret
    v  a variable to add, in which \\1 stands for the process id
    o  output that calls for Python even if the build succeeds; with no such field, Python is wanted at once
    s  the script of the witness
    .  the end

A launcher outlives an upgrade of the Python code. So another format needs another folder than plans-1, and the option
that the launcher passes must keep its form.
"""

from __future__ import annotations

import os
import sys

from bazelw import environ, files
from bazelw.bazel.launchers import CHAIN
from bazelw.relay.child import Running
from bazelw.relay.signals import WITNESS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence


class Plan:
    """Rests on the paths that are looked at inside `with`, which must all go through `files`.

    `running` is the Bazel that the launcher has started, if any.
    """

    def __init__(self) -> None:
        self._key, *numbers = str(sys._xoptions.get("head_start", "")).split(" ")
        self.running = Running(numbers) if numbers else None
        self._looks: dict[str, os.stat_result | None] = {}

    def __enter__(self) -> None:
        files.noted = self._looks

    def __exit__(self, *_: object) -> None:
        files.noted = None

    @property
    def _path(self) -> str:
        """Two digits make 256 places, so the folder needs no cleaning."""
        return os.path.join(environ.cache_folder(), "plans-1", self._key[:2])

    def keep(self, argv: Sequence[str], env: Mapping[str, str], worries: Sequence[bytes]) -> None:
        """Next time, start `argv` with `env`. A quick success that prints none of `worries` then needs no Python."""
        added = {name: value for name, value in env.items() if os.environ.get(name) != value}
        # Under another bazelw, what is right depends on whether that one still runs.
        if not self._key or not os.path.isabs(self._path) or os.environ.keys() & {CHAIN, *added}:
            return
        with self:  # Another bazelw might decide otherwise, or not know how to take over from the launcher.
            for name, module in sys.modules.items():
                if name.startswith("bazelw."):
                    files.status(module.__file__ or "")
            files.status(sys.executable)
        looks = [f"f{_stamp(status)}\t{path}" for path, status in self._looks.items() if "\0" not in path]
        typed = {word: distance for distance, word in enumerate(reversed(sys.argv[1:]), 1)}
        words = [f"a{typed[word]}" if word in typed else f"w{word}" for word in argv]
        variables = [f"v{name}={value}".replace(f"\n{os.getpid()}\n", "\n\1\n") for name, value in added.items()]
        outputs = [f"o{worry.decode()}" for worry in worries]
        plan = os.fsencode("\0".join([self._key, *looks, *words, *variables, *outputs, f"s{WITNESS}", ".\0"]))
        try:
            if files.read_bytes(self._path) != plan:
                files.write_atomically(self._path, plan, mode=0o600, is_cache=True)
        except OSError:
            pass  # Then Python starts it next time too.

    def discard(self) -> None:
        try:
            os.unlink(self._path)
        except OSError:
            pass


def _stamp(file: os.stat_result | None) -> str:
    if not file:
        return "absent"
    return f"{file.st_dev} {file.st_ino} {file.st_size} {file.st_ctime_ns // 10**9}.{file.st_ctime_ns % 10**9:09}"
