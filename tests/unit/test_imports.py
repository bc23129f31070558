"""An import inside a function hides a dependency, so only start-up time may call for one."""

import ast

from tests.user import CLONE

# Where start-up code crosses into ordinary Python.
CROSSINGS = {"cli/main.py", "start/deferred.py", "start/installation.py"}
# What is slow to import, in a module that every command loads though few need that.
SLOW_AT_START = {
    "bazel/installs.py": {"bazelw.system"},
    "bazel/locate.py": {"shlex"},
    "start/channel.py": {"fcntl", "termios"},
    "start/client_process.py": {"resource"},
    "start/handover.py": {"resource"},
    "start/watcher.py": {"threading"},
    "start/wrap.py": {"bazelw.start"},
    "system/notice.py": {"bazelw.system"},
    "system/words.py": {"difflib"},
}
SLOW_ANYWHERE = ("rich", "tree_sitter")


def imported_in_functions(text):
    functions = [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.FunctionDef)]
    nodes = [node for function in functions for node in ast.walk(function)]
    modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    modules |= {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    return {module for module in modules if module.partition(".")[0] not in SLOW_ANYWHERE}


def test_imports_are_at_the_top():
    package = CLONE / "bazelw"
    texts = {str(path.relative_to(package)): path.read_text(encoding="utf-8") for path in package.rglob("*.py")}
    found = {name: imported_in_functions(text) for name, text in texts.items() if name not in CROSSINGS}
    assert {name: modules for name, modules in found.items() if modules} == SLOW_AT_START
