"""Installs a release of Bazel, and the script that starts it offline."""

import os
import time

from dev.lab import stand_ins, tools
from dev.lab.files import LAB, write_files

VERSIONS = ("0.24.1", "6.5.0", "7.7.1", "8.7.0", "9.0.0")
YEAR = 365 * 86400


def major(version):
    return int(version.split(".")[0])


def launcher(version, default_jvm=False):
    return LAB / "bin" / (f"bazel-{version}-default-jvm" if default_jvm else f"bazel-{version}")


def module_version(version, name):
    """The version of a module that this release of Bazel uses by default."""
    return stand_ins.registry(major(version)).versions(name)[-1]


def install_bazel(version):
    prefix = LAB / version
    options = [f"--output_user_root={LAB}/out/{version}", "--max_idle_secs=300", f"--bazelrc={LAB}/rc/{version}"]
    if major(version) < 3:
        program = tools.from_npm(prefix / "bazel", f"@bazel/bazel-linux_x64@{version}", f"bazel-{version}-linux-x86_64")
        preamble = ""
    else:
        install_base = _from_conda_forge(prefix, version)
        program = prefix / "bin/bazel-real"  # bin/bazel there splits arguments at spaces.
        preamble = f"export JAVA_HOME={prefix}/lib/jvm"
        options.insert(0, f"--install_base={install_base}")

    if major(version) >= 8:
        rc = stand_ins.install_modules(major(version), install_base)
    else:
        rc = stand_ins.install_repositories(major(version))
    # A test's server is too short-lived to repay the optimising compiler or a parallel collector.
    cheap = ["--host_jvm_args=-XX:TieredStopAtLevel=1"]
    if major(version) >= 6:  # Older ones choose a collector themselves.
        cheap.append("--host_jvm_args=-XX:+UseSerialGC")
    write_files(
        LAB,
        {
            f"rc/{version}": "\n".join([*rc, ""]),
            launcher(version): _script(preamble, program, options + cheap),
            launcher(version, default_jvm=True): _script(preamble, program, options),
        },
    )
    return launcher(version)


def _script(preamble, program, options):
    return (
        f'#!/bin/sh\n{preamble}\n[ "$1" = --version ] && exec {program} "$@"\nexec {program} {" ".join(options)} "$@"\n'
    )


def _from_conda_forge(prefix, version):
    # Bazel 8's package asks for versions of these that are not published. Only Java rules use them.
    tools.from_conda_forge(prefix, f"bazel {version}.*", without=("ijar", "singlejar") if major(version) == 8 else ())
    # Only the install base in the package finds its libraries, and Bazel wants its files dated far ahead.
    install_base = next(path for path in (prefix / "share/bazel/install").iterdir() if path.is_dir())
    future = time.time() + 10 * YEAR
    for path in install_base.rglob("*"):
        if path.is_file() and path.stat().st_mtime < future - YEAR:
            os.utime(path, (future, future))
    return install_base
