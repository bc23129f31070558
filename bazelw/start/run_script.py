"""`bazel run` in two steps: Bazel builds and writes a script, then we become that script.

No text in the output can prove that a program did not start. With --script_path Bazel cannot start it.
"""

from __future__ import annotations

import os

from bazelw.bazel.invocation import Invocation
from bazelw.start import handover
from bazelw.system import files

_LONGEST_ARGUMENT = 120_000
# The script changes folder, which a direct run does without the program seeing it in OLDPWD.
_KEEP_OLDPWD = 'cd() { local old=${OLDPWD-}; builtin cd "$@" && OLDPWD=$old && { [ "$old" ] || unset OLDPWD; }; }\n'


class RunScript:
    def __init__(self) -> None:
        name = f"bazelw-run-{os.urandom(8).hex()}"
        self._folder = os.path.abspath(os.path.join(os.environ.get("TMPDIR") or "/tmp", name))
        os.mkdir(self._folder, 0o700)  # The script will hold arguments and variables.
        self._path = os.path.join(self._folder, "run")

    def requested_in(self, invocation: Invocation) -> Invocation:
        return Invocation(invocation.startup, invocation.command, [f"--script_path={self._path}", *invocation.args])

    def start(self) -> None:
        """Returns only if Bazel wrote no script."""
        text = os.fsdecode(files.read_bytes(self._path, _LONGEST_ARGUMENT))
        shell = text.partition("\n")[0].removeprefix("#!").strip()
        if len(os.fsencode(text)) == _LONGEST_ARGUMENT or (text and not shell.endswith("bash")):
            handover.become(self._path, [], os.environ)
        self.discard()
        if text:
            program, *args = [shell] if files.is_program(shell) else shell.split()
            handover.become(program, [*args, "-c", _KEEP_OLDPWD + text, "bazel"], os.environ)

    def discard(self) -> None:
        for remove, path in ((os.unlink, self._path), (os.rmdir, self._folder)):
            try:
                remove(path)
            except OSError:
                pass
