"""Which files of a project make a missing crc32 its own."""

import subprocess

import pytest

from bazelw.model.failure import Failure, Kind
from bazelw.probes.compiler import own_symbols
from bazelw.probes.compiler.actions import Action
from tests.unit.test_checks import build_in

DEFINITION = "unsigned crc32(const char *text) { return 7; }\n"


def claims_in(user, files, symbol="crc32"):
    link = Action("gcc", (), str(user.root), for_tool=False)
    return own_symbols.claims(build_in(user.write(files), "build //:app"), Failure(Kind.LINK), link, [symbol])


@pytest.mark.parametrize(
    "files",
    [
        {"crc.c": DEFINITION},
        {"crc.c": "\ufeff#include <stdint.h>\r\nuint32_t\r\ncrc32 (const void *p,\r\n  int (*f)(void))\r\n{\r\n}\r\n"},
        {"crc.cc": f'extern "C" {DEFINITION}'},
        {"crc.cc": DEFINITION, "crc.h": 'extern "C" {\nunsigned crc32(const char *text);\n}\n'},
        {"crc.h": f"inline {DEFINITION}"},
        {"crc.S": ".globl crc32\ncrc32:\n  ret\n"},
        {"crc.rs": '#[no_mangle]\npub extern "C" fn crc32() -> u32 { 7 }\n'},
        {"crc.go": "//export crc32\nfunc crc32() {}\n"},
        {"BUILD": f'genrule(name = "crc", cmd = "echo \'{DEFINITION.strip()}\' >$@")'},
        {"third_party/sums/MODULE.bazel": "", "third_party/sums/crc.c": DEFINITION},
    ],
)
def test_a_definition(user, files):
    assert [claim.is_certain for claim in claims_in(user, files)] == [True]


@pytest.mark.parametrize(
    "files",
    [
        {"crc.c": f"static {DEFINITION}"},
        {"crc.c": f"static inline\n{DEFINITION}"},
        {"crc.c": f"/* {DEFINITION} */\n// {DEFINITION}"},
        {"crc.c": "unsigned crc32(const char *);\nint f(void) {\n  if (crc32(0)) { return crc32(0); }\n}\n"},
        {"crc.c": DEFINITION.replace("crc32", "my_crc32")},
        {"crc.cc": f"namespace sums {{\n{DEFINITION}}}\n"},
        {"crc.h": "class Sums {\n  unsigned crc32(const char *text);\n};\n"},
        {"README.md": DEFINITION},
    ],
)
def test_no_definition(user, files):
    assert claims_in(user, files) == []


def test_a_prebuilt_archive_counts_for_what_it_defines_and_not_for_what_it_uses(user):
    user.write({"one.txt": DEFINITION, "other.txt": "int adler32(void);\nint f(void) { return adler32(); }\n"})
    subprocess.run("gcc -c -xc one.txt other.txt && ar rcs libsums.a *.o", shell=True, cwd=user.root, check=True)
    assert [claim.path for claim in claims_in(user, {})] == [f"{user.root}/libsums.a"]
    assert claims_in(user, {}, "adler32") == []
    (user.root / "sysroot/usr/lib").mkdir(parents=True)
    (user.root / "libsums.a").rename(user.root / "sysroot/usr/lib/libz.a")
    assert claims_in(user, {}) == []


def test_a_declaration_or_an_unfinished_search_is_only_a_doubt(user, monkeypatch):
    [declared] = claims_in(user, {"crc.h": "unsigned crc32(const char *text);\n"})
    assert (declared.path, declared.is_certain) == (f"{user.root}/crc.h", False)
    monkeypatch.setattr(own_symbols, "_MOST_FILES", -1)
    assert claims_in(user, {}) == [own_symbols.Claim("crc32")]
