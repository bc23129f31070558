"""Real Bazel releases, and their neighbours, installed so that they build without a network.

Up to Bazel 7 a stub replaces each default download, and the native rules work with WORKSPACE. Bazel 8 and 9 use bzlmod,
with a registry on disk whose rule sets are the small stand-ins of modules/. Downloads are off.
"""

from dev.lab.files import LAB, write_files
from dev.lab.languages import JDK, LANGUAGES, install_languages
from dev.lab.registry import Registry
from dev.lab.releases import VERSIONS, install_bazel, launcher, major, module_version
from dev.lab.tools import BAZELISK, IBAZEL, NEIGHBOURS, OLD_SYSROOT, ZIG, ZIG_CACHE, install_neighbours, install_zig

__all__ = [
    "BAZELISK",
    "IBAZEL",
    "JDK",
    "LAB",
    "LANGUAGES",
    "NEIGHBOURS",
    "OLD_SYSROOT",
    "VERSIONS",
    "ZIG",
    "ZIG_CACHE",
    "Registry",
    "install_bazel",
    "install_languages",
    "install_neighbours",
    "install_zig",
    "launcher",
    "major",
    "module_version",
    "write_files",
]
