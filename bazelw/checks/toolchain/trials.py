"""Trials with the compiler that failed. It gets only flags of known kinds, and writes only to a scratch folder."""

from __future__ import annotations

import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from bazelw.checks.toolchain.actions import LINK_INPUT, Action
from bazelw.model.change import Fix
from bazelw.parse.symbols import missing_symbols
from bazelw.system import process

_TARGET = (
    r"-m(?!llvm)[\w=.,+-]+|--(?:target|sysroot|gcc-toolchain|driver-mode)=.+|-resource-dir=.+|-B.+|-stdlib=[\w+]+"
    r"|--?specs=[\w.-]+\.specs|-no-canonical-prefixes|-pthread|-fsanitize[\w=,+-]+"
)
_LINK = (
    r"-fuse-ld=.+|--ld-path=.+|--?(?:rtlib|unwindlib)=[\w-]+|-static[\w+-]*|-nostd[\w+]+|-nodefaultlibs|-nostartfiles"
    r"|-shared|-(?:no-)?pie|-L.+|-l[^-].*|-Wl,(?:,?-{1,2}(?:Bstatic|Bdynamic|push-state|pop-state|(?:no-)?as-needed))+"
)
_WHOLE_LINK = rf"{LINK_INPUT.pattern}|-Wl,-{{1,2}}(?:(?:start|end)-(?:lib|group)|(?:no-)?whole-archive|gc-sections)"
_SOURCE = (
    r"-[DUI].+|-i(?:quote|system).+|--?std=[\w+]+|-O\w?|-nostdinc[+]*|-x[\w+-]+|-W[\w=+-]+"
    r"|-f(?:no-)?(?:exceptions|rtti|PIC|pic|permissive|openmp|coroutines|sized-deallocation|char8_t)"
)
_WITH_VALUE = {
    _TARGET: ("-target", "--sysroot", "-isysroot", "-arch", "-resource-dir"),
    _SOURCE: ("-iquote", "-isystem", "-idirafter", "-I", "-D", "-include", "-x"),
}
_IGNORED_WITH_VALUE = ("-o", "-MF", "-MT", "-Xlinker", "-Xclang", "-Xassembler", "-Xpreprocessor", "-mllvm")


def _known(args: Sequence[str], *kinds: str) -> list[str]:
    alone = re.compile("|".join(kinds))
    with_value = [name for kind in kinds for name in _WITH_VALUE.get(kind, ())]
    kept, words = [], iter(args)
    for word in words:
        if word in with_value:
            kept += [word, next(words, "")]
        elif word in _IGNORED_WITH_VALUE:
            next(words, "")
        elif alone.fullmatch(word):
            kept.append(word)
    return kept


def program(action: Action) -> str:
    """Where the compiler is, whether the toolchain names it by a path or leaves it to PATH."""
    return action.path(action.compiler) if "/" in action.compiler else shutil.which(action.compiler) or action.compiler


def proved_fix(action: Action, *flags: str) -> Fix:
    """It expires when the compiler that proved it changes."""
    return Fix.adding(*flags, depends_on=(program(action),))


def run(action: Action, args: Sequence[str], seconds: float = 20) -> process.Result:
    env = os.environ | dict(action.env) | {"LC_ALL": "C", "CCACHE_DISABLE": "1"}
    return process.run([program(action), *args], seconds, cwd=action.execroot, env=env)


def target_flags(action: Action) -> list[str]:
    return _known(action.args, _TARGET)


def accepts(action: Action, flag: str, language: str = "c") -> bool:
    """Without the action's own -m flags, one of which may be the trouble."""
    machine = [word for word in target_flags(action) if not word.startswith("-m")]
    result = run(action, [*machine, flag, "-Werror", "-fsyntax-only", "-x", language, os.devnull])
    return result.ok


def macros(action: Action) -> set[str]:
    return set(
        re.findall(r"#define (\w+)", run(action, [*target_flags(action), "-dM", "-E", "-xc", os.devnull]).stdout)
    )


def check_source_again(action: Action, extra: Sequence[str]) -> process.Result:
    """The failed compile once more with `extra` last, making no output."""
    args = [*_known(action.args, _TARGET, _SOURCE), *extra, "-fsyntax-only", action.value_of("-c")]
    return run(action, args, seconds=45)


class Linker:
    def __init__(self, action: Action, folder: str) -> None:
        self.action, self.folder = action, folder
        self._objects: dict[tuple[str, ...], str] = {}
        # lld stops at 20 errors, and a shared object may leave symbols open unless told otherwise.
        linkers = [word for word in action.args if word.startswith(("-fuse-ld=", "--ld-path="))]
        self._strict = ["-Wl,--error-limit=0"] if linkers and linkers[-1].endswith("lld") else []
        if "-shared" in action.args and os.uname().sysname != "Darwin":
            self._strict.append("-Wl,-z,defs")

    def compile(self, source: str, *flags: str) -> str | None:
        # The file's name ends up in the object, which must come out the same every time.
        path = os.path.join(tempfile.mkdtemp(dir=self.folder), "source.c")
        with open(path, "w", encoding="utf-8") as file:
            file.write(source)
        machine = [word for word in target_flags(self.action) if not word.startswith(("-fsanitize", "--driver-mode"))]
        result = run(self.action, [*machine, "-fPIC", "-w", *flags, "-c", "-xc", path, "-o", f"{path}.o"])
        return f"{path}.o" if result.ok else None

    def lacks(self, symbols: Sequence[str], extra: Sequence[str] = ()) -> list[str] | None:
        """What a program that uses `symbols` still lacks. None if its link fails in some other way."""
        key = tuple(symbols)
        if key not in self._objects:
            self._objects[key] = self.compile(_program_using(symbols)) or ""
        if not self._objects[key]:
            return None
        return self._link([self._objects[key], *_known(self.action.args, _TARGET, _LINK), *extra])

    def really_lacks(self) -> list[str] | None:
        """The failed link once more, for every symbol that it lacks and in the linker's own spelling."""
        return self._link(_known(self.action.args, _TARGET, _LINK, _WHOLE_LINK), seconds=45)

    def _link(self, args: Sequence[str], seconds: float = 20) -> list[str] | None:
        plain_names = [] if os.uname().sysname == "Darwin" else ["-Wl,--no-demangle"]
        result = run(self.action, [*args, *self._strict, *plain_names, "-o", f"{self.folder}/trial"], seconds)
        missing = list(missing_symbols(result.stderr.splitlines()))
        if result.ok:
            return []
        is_other_trouble = not missing or re.search(r"cannot find|unable to find|not found", result.stderr)
        return None if is_other_trouble else missing


@contextmanager
def linker_of(action: Action) -> Iterator[Linker]:
    with tempfile.TemporaryDirectory(prefix="bazelw-") as folder:
        yield Linker(action, folder)


def is_plain_symbol(symbol: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z_]\w{0,999}", symbol, re.ASCII))


def _program_using(symbols: Sequence[str]) -> str:
    names = [symbol for symbol in symbols if is_plain_symbol(symbol)]
    lines = ["#define TEXT(x) #x", "#define PREFIX(x) TEXT(x)"]
    for number, name in enumerate(names):
        storage = "__thread" if name.startswith(("_ZSt11__once_call", "_ZSt15__once_callable")) else ""
        lines.append(f'extern {storage} char s{number}[] __asm__(PREFIX(__USER_LABEL_PREFIX__) "{name}");')
    uses = "".join(f"used = s{number}; " for number in range(len(names)))
    return "\n".join([*lines, "void *volatile used;", f"int main(void) {{ {uses}return 0; }}", ""])
