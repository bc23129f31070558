"""Whether this installation has its dependencies. A clone that lacks one, after a pull or an upgrade, installs it."""

from __future__ import annotations

import os
import sys

from bazelw.start import signal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

# A test keeps this in step with pyproject.toml.
DEPENDENCIES = (
    *("msgspec", "platformdirs", "psutil", "rich", "tomli", "webencodings"),
    *("tree_sitter", "tree_sitter_go", "tree_sitter_java", "tree_sitter_kotlin"),
)

_PACKAGE = os.path.dirname(os.path.dirname(__file__))
ROOT = os.path.dirname(_PACKAGE)
_PACKAGED_LAUNCHER = f"{_PACKAGE}/launcher.sh"
_THIS_PYTHON = f"/python{sys.version_info.major}.{sys.version_info.minor}"


def is_clone() -> bool:
    return not os.path.exists(_PACKAGED_LAUNCHER)


def launcher() -> str:
    """bin/bazelw, which a wheel carries inside the package."""
    return f"{ROOT}/bin/bazelw" if is_clone() else _PACKAGED_LAUNCHER


def use_venv_of(root: str) -> None:
    """Python is started without `site` to save time, and so does not add this folder itself."""
    if os.path.exists(f"{root}/.venv/ready"):
        sys.path.append(f"{root}/.venv/lib{_THIS_PYTHON}{'t' if 't' in sys.abiflags else ''}/site-packages")


def is_complete() -> bool:
    """Every command asks, so it only looks for folders: an import would cost more than the whole start."""
    # A shim still names the folders of the Python that it was made with.
    sys.path[:] = [entry for entry in sys.path if _THIS_PYTHON in entry or not _is_for_one_python(entry)]
    return all(any(os.path.isdir(f"{entry}/{name}") for entry in reversed(sys.path)) for name in DEPENDENCIES)


def _is_for_one_python(entry: str) -> bool:
    parent, _, name = entry.rpartition("/")
    return name in ("site-packages", "dist-packages") and parent.rpartition("/")[2].startswith("python3.")


def repair(name: str) -> str:
    """Returns what is wrong and its cure, if that cannot be fixed. It may start this command again as bin/`name`."""
    use_venv_of(ROOT)  # For an editable install, whose own environment is not ours to change.
    if is_complete() or not (missing := _missing()):
        return ""
    if not is_clone():
        return f"its installation lacks {missing} for Python {sys.version.split()[0]} (install bazelw again)"
    from bazelw.start import bootstrap, handover

    if not (problem := bootstrap.set_up_unasked()):
        handover.become(f"{ROOT}/bin/{name}", sys.argv[1:], os.environ)
    return problem


def leave_to_launcher(error: Exception) -> NoReturn:
    """For when our own modules do not load: the launcher can find a Bazel without them."""
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execve("/bin/sh", ["sh", launcher(), *sys.argv[1:]], os.environ | {"BAZELW_BROKEN": repr(error)})


def _missing() -> str:
    from importlib.util import find_spec

    return ", ".join(name for name in DEPENDENCIES if not find_spec(name))
