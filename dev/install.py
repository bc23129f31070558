"""Installs all that the tests need: Debian's compilers and servers, real Bazel releases and their neighbours."""

import os
import platform
import shutil
import subprocess
import sys

from dev import lab

DEBIAN_PACKAGES = (
    "g++ binutils clang libclang-rt-dev lld mold ccache zlib1g-dev g++-aarch64-linux-gnu g++-arm-linux-gnueabihf "
    "gcc-arm-linux-gnueabi qemu-user nginx-light git time util-linux"
)


def is_installed(package):
    status = subprocess.run(["dpkg-query", "-Wf${Status}", package], capture_output=True, text=True, check=False)
    return status.stdout.endswith(" installed")


def install_debian_packages():
    if not shutil.which("apt-get"):
        print(f"not Debian or Ubuntu; tests need the likes of: {DEBIAN_PACKAGES}", file=sys.stderr)
    elif missing := [package for package in DEBIAN_PACKAGES.split() if not is_installed(package)]:
        print(f"installing with apt-get: {' '.join(missing)}", file=sys.stderr)
        apt = ["sudo"] * (os.geteuid() != 0) + ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
        subprocess.run([*apt, "update"], check=True)
        subprocess.run([*apt, "install", "-y", *missing], check=True, stdout=subprocess.DEVNULL)


def main():
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        print("the tests with real Bazel need Linux on x86-64, and will be skipped", file=sys.stderr)
        return
    install_debian_packages()
    for version in lab.VERSIONS:
        lab.install_bazel(version)
    lab.install_neighbours()


if __name__ == "__main__":
    main()
