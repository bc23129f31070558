"""The system packages that hold well-known headers and libraries."""

from __future__ import annotations

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Package:
    """`headers` and `libraries` are patterns. The names are Debian's and Fedora's."""

    headers: str
    libraries: str
    debian: str
    fedora: str


_PACKAGES = (
    Package(r"zlib\.h", "z", "zlib1g-dev", "zlib-devel"),
    Package(r"bzlib\.h", "bz2", "libbz2-dev", "bzip2-devel"),
    Package(r"lzma\.h", "lzma", "liblzma-dev", "xz-devel"),
    Package(r"zstd\.h", "zstd", "libzstd-dev", "libzstd-devel"),
    Package(r"openssl/.+", "ssl|crypto", "libssl-dev", "openssl-devel"),
    Package(r"curl/.+", "curl", "libcurl4-openssl-dev", "libcurl-devel"),
    Package(r"uuid/uuid\.h", "uuid", "uuid-dev", "libuuid-devel"),
    Package(r"ffi\.h", "ffi", "libffi-dev", "libffi-devel"),
    Package(r"gmp(?:xx)?\.h", "gmp(?:xx)?", "libgmp-dev", "gmp-devel"),
    Package(r"sqlite3\.h", "sqlite3", "libsqlite3-dev", "sqlite-devel"),
    Package(r"n?curses\.h|term\.h", "n?cursesw?|tinfo", "libncurses-dev", "ncurses-devel"),
    Package(r"readline/.+", "readline", "libreadline-dev", "readline-devel"),
    Package(r"numa(?:if)?\.h", "numa", "libnuma-dev", "numactl-devel"),
    Package(r"(?:libelf|gelf)\.h", "elf", "libelf-dev", "elfutils-libelf-devel"),
    Package(r"libaio\.h", "aio", "libaio-dev", "libaio-devel"),
    Package(r"libudev\.h", "udev", "libudev-dev", "systemd-devel"),
    Package(r"libusb-1\.0/.+", r"usb-1\.0", "libusb-1.0-0-dev", "libusb1-devel"),
    Package(r"alsa/.+", "asound", "libasound2-dev", "alsa-lib-devel"),
    Package(r"X11/X(?:lib|util)?\.h", "X11", "libx11-dev", "libX11-devel"),
    Package(r"GL/glx?\.h", "GL", "libgl-dev", "mesa-libGL-devel"),
    Package(r"omp\.h", "omp", "libomp-dev", "libomp-devel"),
    Package(r"boost/.+", r"boost_\w+", "libboost-all-dev", "boost-devel"),
)


def with_header(header: str) -> Package | None:
    return next((package for package in _PACKAGES if re.fullmatch(package.headers, header)), None)


def with_library(name: str) -> Package | None:
    return next((package for package in _PACKAGES if re.fullmatch(package.libraries, name)), None)
