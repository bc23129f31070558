"""Drives bazelw from outside, as a person or a script would."""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import msgspec
import pexpect
import psutil
import pyte

from bazelw.report.record import Report
from dev.lab import write_files

CLONE = Path(__file__).resolve().parent.parent
BAZEL, BAZELW = CLONE / "bin/bazel", CLONE / "bin/bazelw"
PATIENCE = 180
OFFLINE = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": "", "PIP_CONFIG_FILE": os.devnull}


class User:
    def __init__(self, scratch, root):
        self.scratch, self.root, self.cwd = scratch, root, root
        self.installed = scratch / "installed"
        self.installed.mkdir(exist_ok=True)
        self.env = os.environ | {"PATH": f"{BAZEL.parent}:{self.installed}:/usr/bin:/bin", "TERM": "xterm-256color"}

    def write(self, texts):
        write_files(self.root, texts)
        return self

    def install(self, scripts):
        write_files(self.installed, scripts)

    def copy_of_clone(self):
        clone = self.scratch / "clone"
        for name in ("bin", "bazelw"):
            shutil.copytree(CLONE / name, clone / name, symlinks=True)
        return clone

    def configure(self, text):
        write_files(self.env["HOME"], {".config/bazelw/config.toml": text})

    def run(self, *argv, env=None, **options):
        defaults = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "errors": "replace"}
        if options.get("text") is False:
            del defaults["errors"]
        if "input" not in options:
            defaults["stdin"] = subprocess.DEVNULL
        return subprocess.run(argv, cwd=self.cwd, env=self.env | (env or {}), timeout=PATIENCE, **defaults | options)

    def bazel(self, *args, **options):
        return self.run(BAZEL, *args, **options)

    def bazelw(self, *args, **options):
        return self.run(BAZELW, *args, **options)

    def start(self, *argv, env=None, **options):
        defaults = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(
            argv, cwd=self.cwd, env=self.env | (env or {}), start_new_session=True, **defaults | options
        )

    def terminal(self, *argv, env=None, size=(50, 120)):
        return Terminal(argv, self.cwd, self.env | (env or {}), size)

    def reported(self, *args, env=None, **options):
        """Runs `bazel`, and adds to the result what BAZELW_REPORT said."""
        path = self.scratch / "report.json"
        path.unlink(missing_ok=True)
        result = self.bazel(*args, env={"BAZELW_REPORT": str(path)} | (env or {}), **options)
        msgspec.convert(json.loads(path.read_text()), Report)  # The type that the schema is made from.
        result.attempts = json.loads(path.read_text())["attempts"]
        result.ids = [diagnosis["id"] for attempt in result.attempts for diagnosis in attempt["diagnoses"]]
        result.added = [word for word in result.attempts[-1]["argv"] if word not in args]
        result.said = " ".join(result.stderr.partition("bazelw:")[2].split())
        return result


class Terminal(pexpect.spawn):
    """A real pty, whose final screen an emulator works out."""

    def __init__(self, argv, cwd, env, size):
        program, *args = map(str, argv)
        super().__init__(program, args, cwd=cwd, env=env, dimensions=size, timeout=PATIENCE)
        self.size, self.raw = size, bytearray()
        self.logfile_read = self

    def write(self, data):
        self.raw += data

    def flush(self):
        pass

    def finish(self):
        self.expect(pexpect.EOF)
        self.wait()
        self.close()
        return self.exitstatus if self.signalstatus is None else -self.signalstatus

    def screen(self):
        screen = pyte.Screen(self.size[1], self.size[0])
        pyte.ByteStream(screen).feed(bytes(self.raw))
        return "\n".join(line.rstrip() for line in screen.display).rstrip()


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
