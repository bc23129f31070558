"""The machine on which every example happens. Each function changes the process for good, so call it in a fork."""

import builtins
import errno
import io
import os
import shutil
import socket
import sys
import time
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace

import psutil

PROGRAMS = ("bash", "cc", "g++", "gcc", "ld", "sh")
_GIGABYTE = 2**30
_CORES = 8
_USER = 1000
_READERS = ("stat", "lstat", "access", "readlink", "listdir", "scandir", "open")
_OURS = (
    "/dev/",
    "/proc/self/fd",
    f"{Path(__file__).resolve().parents[2]}/",
    f"{sys.prefix}/",
    os.path.dirname(os.__file__),
)


def fix_hardware() -> None:
    """Eight cores, 12 of 16 GB of memory free, one disk with 40 GB free, no network, and no time spent waiting."""
    psutil.virtual_memory = lambda: SimpleNamespace(total=16 * _GIGABYTE, available=12 * _GIGABYTE)
    psutil.cpu_count = os.cpu_count = lambda logical=True: _CORES
    os.sched_getaffinity = lambda pid: set(range(_CORES))
    disk = SimpleNamespace(total=200 * _GIGABYTE, used=160 * _GIGABYTE, free=40 * _GIGABYTE)
    shutil.disk_usage = psutil.disk_usage = lambda path: disk
    os.statvfs = lambda path: SimpleNamespace(f_files=2**20, f_favail=2**19, f_flag=0, f_bavail=2**20, f_frsize=4096)
    os.path.ismount = lambda path: path == "/"
    os.uname = lambda: os.uname_result(("Linux", "host", "6.8.0", "#1", "x86_64"))
    os.getuid = os.geteuid = lambda: _USER
    os.stat, os.lstat, os.fstat = map(_as_owner, (os.stat, os.lstat, os.fstat))
    socket.socket.connect = socket.getaddrinfo = _refuse
    time.sleep = lambda seconds: None


def _as_owner(stat: Callable[..., os.stat_result]) -> Callable[..., os.stat_result]:
    def call(*args, **kwargs):
        fields, named = stat(*args, **kwargs).__reduce__()[1]
        return os.stat_result((*fields[:4], _USER, *fields[5:]), named)

    return call


def _refuse(*_args: object, **_kwargs: object) -> None:
    raise ConnectionRefusedError(errno.ECONNREFUSED, os.strerror(errno.ECONNREFUSED))


def show_only_server(workspace: str, output_base: str) -> None:
    """No process runs but the workspace's Bazel server."""
    arguments = ["bazel(project)", f"--workspace_directory={workspace}", f"--output_base={output_base}"]
    server = SimpleNamespace(pid=4242, info={"cmdline": arguments}, cmdline=lambda: arguments)
    psutil.process_iter = lambda *_args, **_kwargs: iter([server])

    def no_process(pid: int = 0) -> None:
        raise psutil.NoSuchProcess(pid)

    psutil.Process = no_process


def hide_files(home: str, root: str) -> None:
    """Any path outside `home` and the Python that is running is looked up under `root`."""

    def moved(_reader: str, path: str) -> str:
        is_real = f"{path}/".startswith((f"{home}/", *_OURS)) or home.startswith(f"{path}/")
        return root + path if path.startswith("/") and not is_real else path

    intercept_paths(moved)


def intercept_paths(change: Callable[[str, str], str]) -> None:
    """Calls `change` with the name of the function and the path, whenever a file is looked at."""

    def wrapped(name: str, function: Callable) -> Callable:
        def call(path=".", *args, **kwargs):
            return function(change(name, os.fspath(path)) if isinstance(path, str | Path) else path, *args, **kwargs)

        return call

    for name in _READERS:
        setattr(os, name, wrapped(name, getattr(os, name)))
    builtins.open = io.open = wrapped("open", io.open)
