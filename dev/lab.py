"""Installs real Bazel releases, and their neighbours, so that they work without a network.

Each default download is replaced by a stub repository, and further downloads are off. Up to Bazel 7 the native
rules work. Bazel 9 has no native C++ rules, so there only genrules and Starlark rules do.
"""

import asyncio
import os
import platform
import re
import shutil
import subprocess
import sys
import tarfile
import time
from pathlib import Path

import platformdirs

LAB = Path(os.environ.get("BAZELW_LAB") or platformdirs.user_cache_dir("bazelw-lab"))
VERSIONS = ("0.24.1", "6.5.0", "7.7.1", "9.0.0")
OLD_SYSROOT = LAB / "glibc-2.17" / "x86_64-conda-linux-gnu" / "sysroot"
NEIGHBOURS = LAB / "neighbours" / "node_modules" / "@bazel"
BAZELISK = NEIGHBOURS / "bazelisk" / "bazelisk-linux_amd64"
IBAZEL = NEIGHBOURS / "ibazel" / "bin" / "linux_amd64" / "ibazel"

_FORWARDED = {
    "rules_cc/cc": "cc_binary cc_library cc_test cc_import cc_toolchain cc_toolchain_suite",
    "rules_java/java": "java_binary java_library java_import java_test java_runtime java_toolchain",
    "rules_python/python": "py_binary py_library py_test py_runtime",
}
_PUBLIC = 'package(default_visibility = ["//visibility:public"])\n'


def launcher(version):
    return LAB / "bin" / f"bazel-{version}"


def write_files(folder, texts):
    """A text that starts with #! becomes executable."""
    for name, text in texts.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        if path.read_bytes().startswith(b"#!"):
            path.chmod(0o755)


def from_conda_forge(prefix, spec):
    import rattler

    async def install():
        records = await rattler.solve(["conda-forge"], [spec], virtual_packages=rattler.VirtualPackage.detect())
        await rattler.install(records, target_prefix=prefix, cache_dir=LAB / "packages", show_progress=False)

    if not (prefix / ".installed").exists():
        print(f"installing {spec} into {prefix}", file=sys.stderr)
        asyncio.run(install())
        (prefix / ".installed").touch()


def npm(folder, *words):
    env = dict(os.environ)
    if not shutil.which("npm"):
        from_conda_forge(LAB / "nodejs", "nodejs")
        env["PATH"] = f"{LAB}/nodejs/bin:{env['PATH']}"
    folder.mkdir(parents=True, exist_ok=True)
    subprocess.run(["npm", "--silent", *words], cwd=folder, env=env, check=True, stdout=subprocess.DEVNULL)


def install_neighbours():
    if not (BAZELISK.exists() and IBAZEL.exists()):
        packages = ["@bazel/bazelisk@1.28.1", "@bazel/ibazel@0.28.0"]
        npm(LAB / "neighbours", "install", "--prefix=.", "--ignore-scripts", *packages)
    for program in (BAZELISK, IBAZEL):
        program.chmod(0o755)
    from_conda_forge(LAB / "glibc-2.17", "sysroot_linux-64 2.17.*")


def install_bazel(version):
    prefix, major = LAB / version, int(version.split(".")[0])
    real, preamble, startup = _from_npm(prefix, version) if major < 3 else _from_conda(prefix, version)
    rc = _module_stubs(prefix) if major >= 9 else _workspace_stubs(major)
    options = f"{startup} --output_user_root={LAB}/out/{version} --max_idle_secs=300 --bazelrc={LAB}/rc/{version}"
    script = f'#!/bin/sh\n{preamble}\n[ "$1" = --version ] && exec {real} "$@"\nexec {real} {options} "$@"\n'
    write_files(LAB, {f"rc/{version}": "\n".join([*rc, ""]), f"bin/bazel-{version}": script})
    return launcher(version)


def _from_npm(prefix, version):
    """The Bazel team published its old releases there."""
    real = prefix / "bazel"
    if not real.exists():
        print(f"installing Bazel {version} into {prefix}", file=sys.stderr)
        npm(prefix, "pack", f"@bazel/bazel-linux_x64@{version}")
        packed = next(prefix.glob("*.tgz"))
        with tarfile.open(packed) as archive:
            real.write_bytes(archive.extractfile(f"package/bazel-{version}-linux-x86_64").read())
        real.chmod(0o755)
        packed.unlink()
    return real, "", ""


def _from_conda(prefix, version):
    from_conda_forge(prefix, f"bazel {version}.*")
    # Only the install base in the package finds its libraries, and Bazel wants its files dated far ahead.
    future = time.time() + 10 * 365 * 86400
    for path in _install_base(prefix).rglob("*"):
        if path.is_file() and path.stat().st_mtime < future - 365 * 86400:
            os.utime(path, (future, future))
    # bin/bazel there splits arguments at spaces.
    return prefix / "bin/bazel-real", f"export JAVA_HOME={prefix}/lib/jvm", f"--install_base={_install_base(prefix)}"


def _install_base(prefix):
    return next(path for path in (prefix / "share/bazel/install").iterdir() if path.is_dir())


def _workspace_stubs(major):
    stubs = {
        "bazel_skylib/bzl_library.bzl": "def bzl_library(name, **kw):\n    native.filegroup(name = name)\n",
        "remote_coverage_tools/true.sh": "#!/bin/sh\n",
        "remote_coverage_tools/BUILD": _PUBLIC
        + "".join(
            f'sh_binary(name = "{name}", srcs = ["true.sh"])\n' for name in ("coverage_report_generator", "lcov_merger")
        ),
    }
    for folder, rules in _FORWARDED.items():
        stubs[f"{folder}/defs.bzl"] = "".join(
            f"def {rule}(**kw):\n    native.{rule}(**kw)\n\n" for rule in rules.split()
        )
        stubs[f"{folder}/BUILD"] = ""
    repositories = sorted({name.split("/")[0] for name in stubs})
    write_files(
        LAB / "stubs", {f"{name}/{file}": "" for name in repositories for file in ("WORKSPACE", "BUILD")} | stubs
    )
    flags = [f"--override_repository={name}={LAB}/stubs/{name}" for name in repositories]
    flags += ["--experimental_repository_disable_download"] * (major >= 4)
    lines = [f"{command} {flag}" for command in ("build", "query", "fetch", "sync") for flag in flags]
    if major == 0:
        lines.append(f"build --override_repository=remote_java_tools={LAB}/stubs/remote_coverage_tools")
        lines.append("build --coverage_report_generator=@remote_java_tools//:coverage_report_generator")
    return lines + ["common --noenable_bzlmod"] * (major >= 7)


def _module_stubs(prefix):
    base, modules = _install_base(prefix), LAB / "stubs/modules"
    lines = [line for line in (base / "embedded_tools/MODULE.bazel").read_text().splitlines() if "= None" not in line]
    names = re.findall(r'(?m)^bazel_dep\(name = "([^"]+)"', "\n".join(lines))
    stubs = {f"{name}/MODULE.bazel": f'module(name = "{name}")\n' for name in names} | {
        f"{name}/BUILD": "" for name in names
    }
    for folder in ("cpu", "os"):
        stubs[f"platforms/{folder}/BUILD"] = re.sub(
            r".*default_applicable_licenses.*", "", (base / "platforms" / folder / "BUILD").read_text()
        )
    host = f'["@platforms//cpu:{platform.machine()}", "@platforms//os:linux"]'
    stubs |= {
        "platforms/host/constraints.bzl": f"HOST_CONSTRAINTS = {host}\n",
        "platforms/host/BUILD": f'{_PUBLIC}platform(name = "host", constraint_values = {host})\n',
        "platforms/BUILD": f'{_PUBLIC}constraint_setting(name = "setting")\n'
        'constraint_value(name = "incompatible", constraint_setting = ":setting")\n',
        "rules_shell/shell/sh_binary.bzl": (
            "def sh_binary(name, srcs, **kw):\n    native.filegroup(name = name, srcs = srcs)\n"
        ),
        "rules_shell/shell/BUILD": "",
    }
    write_files(modules, stubs)
    (LAB / "stubs/registry").mkdir(exist_ok=True)
    offline = f"common --registry=file://{LAB}/stubs/registry --lockfile_mode=off --repository_disable_download"
    return [*(f"common --override_module={name}={modules}/{name}" for name in names), offline]
