"""Any edit of any generated file parses, keeps every comment, changes nothing when made twice, and can be undone."""

import ast
import codecs
import random
import re
import subprocess

from bazelw.project import starlark
from bazelw.project.edit import attributes, loads, module_file
from bazelw.project.edit.draft import Draft
from bazelw.project.edit.layout import NoEditError
from bazelw.state import journal
from dev import buildifier
from tests.conftest import require

SEEDS = range(400)
LABELS = ["a.c", ":b", ":b_c", "//d", "//d:e", "//d/f", "//old:x", "@g//:h", "@g//i", "z.h"]
FILES = [
    "@rules_cc//cc:defs.bzl",
    "@rules_cc//cc/common:info.bzl",
    "@ab//:x.bzl",
    "//:y.bzl",
    "//Tools:z.bzl",
    ":w.bzl",
]
MODULES = ["ink", "paper", "rules_cc", "zlib"]


class Writer:
    """Starlark as people lay it out, with numbered comments."""

    def __init__(self, seed):
        self.random, self.comments = random.Random(seed), 0
        self.quote = self.random.choice('""\'')

    def chance(self, share):
        return self.random.random() < share

    def some(self, choices, most=3):
        return self.random.sample(choices, self.random.randint(0, most))

    def comment(self):
        self.comments += 1
        return f"# note{self.comments} " + self.random.choice(["é", "], )", 'name = "it"', "don't"])

    def string(self, text):
        return f"{self.quote}{text}{self.quote}"

    def brackets(self, pair, items, indent=""):
        if self.chance(0.4):
            return pair[0] + ", ".join(items) + ("," if items and self.chance(0.2) else "") + pair[1]
        inner, text = indent + self.random.choice(["    ", "  ", "\t"]), pair[0]
        for number, item in enumerate(items, 1):
            if self.chance(0.15):
                text += f"\n{inner}{self.comment()}"
            text += f"\n{inner}{item}" + ("," if number < len(items) or self.chance(0.8) else "")
            if self.chance(0.15):
                text += f"  {self.comment()}"
        return f"{text}\n{indent}{pair[1]}"

    def call(self, function, *arguments):
        return function + self.brackets("()", list(arguments))

    def labels(self):
        written = self.brackets("[]", [self.string(label) for label in self.some(LABELS)], "    ")
        select = f"select({{{self.string(':on')}: [{self.string('//on')}]}})"
        return self.random.choice([written] * 4 + [select, "SHARED", f"{written} + {select}", f"SHARED + {written}"])

    def rule(self, name):
        arguments = [f"{attribute} = {self.labels()}" for attribute in self.some(["srcs", "deps", "visibility"])]
        return self.call("cc_library", f"name = {self.string(name)}", *arguments, *self.some(["linkstatic = 1"], 1))

    def load(self, label):
        number = FILES.index(label)
        symbols = [self.string(f"m{number}"), *self.some([f"_n{number} = {self.string('n')}"], 1)]
        return self.call("load", self.string(label), *symbols)

    def file(self, statements):
        text = self.random.choice(["", "", "# Copyright\n", f"{self.comment()}\n\n"])
        for statement in statements:
            if self.chance(0.2) and not statement.startswith('"""'):
                text += f"{self.comment()}\n"
            text += statement + (f"  {self.comment()}" if self.chance(0.15) else "") + "\n" * self.random.randint(1, 2)
        return text

    def build_file(self):
        head = [*self.some(['"""Docs."""'], 1), *map(self.load, self.some(FILES))]
        text = self.file([*head, *map(self.rule, [*self.some(["other"], 1), "it"])])
        attribute, label = self.random.choice(["deps", "hdrs", "visibility"]), self.random.choice(LABELS)
        wanted = {
            file: {f"a{FILES.index(file)}": "a", f"z{FILES.index(file)}": f"z{FILES.index(file)}"}
            for file in self.some(FILES)
        }
        return self.random.choice(
            [
                (text, lambda source: loads.add_loads(source, wanted), [*wanted]),
                (
                    text,
                    lambda source: attributes.add_to_list(source, source.declaration("it"), attribute, label),
                    [label],
                ),
                (text, lambda source: attributes.replace_strings(source, {"//old:x": "@new//:x"}.get), []),
            ]
        )

    def module_file(self):
        statements = self.some([self.call("module", f"name = {self.string('shop')}")], 1)
        for name in self.some(MODULES):
            arguments = [f"name = {self.string(name)}", f"version = {self.string('1.0')}"]
            statements.append(self.call("bazel_dep", *arguments, *self.some(["dev_dependency = True"], 1)))
            if self.chance(0.2):
                statements.append(self.call("single_version_override", f"module_name = {self.string(name)}"))
        statements.append(self.call("data = use_extension", self.string("//:data.bzl"), self.string("data")))
        statements += self.some([self.call("data.table", f"name = {self.string('t')}")], 1)
        statements += self.some([self.call("use_repo", "data", *map(self.string, self.some(MODULES)))], 1)
        text, name = self.file(statements), self.random.choice(MODULES)
        return self.random.choice(
            [
                (text, lambda source: module_file.add_bazel_dep(source, name, "2.0"), [name]),
                (text, lambda source: module_file.pin_version(source, name, "2.0"), [name, "2.0"]),
                (text, lambda source: module_file.add_use_repo(source, "data", name), [name]),
            ]
        )

    def saved(self, text):
        text = text.rstrip("\n") if self.chance(0.2) else text
        text = text.replace("\n", "\r\n") if self.chance(0.3) else text
        return text.encode(self.random.choice(["utf-8", "utf-8", "utf-8-sig", "latin-1"]))


def cases(root):
    """Writes the files. Each comes with its edit, and the strings that the edit must add."""
    for seed in SEEDS:
        writer = Writer(seed)
        name, make = ("BUILD", writer.build_file) if seed % 3 else (f"{seed}.MODULE.bazel", writer.module_file)
        text, edit, added = make()
        path = root / str(seed) / name
        path.parent.mkdir(parents=True)
        path.write_bytes(writer.saved(text))
        yield path, edit, added


def strings(data):
    return sorted(text for _, text in starlark.strings(starlark.parse(data).tree))


def test_any_edit_parses_keeps_comments_is_made_once_and_is_undone(tmp_path):
    root = tmp_path / "workspace"
    draft, originals = Draft(str(root)), {}
    for path, edit, added in cases(root):
        originals[path] = old = path.read_bytes()
        try:
            draft.change(str(path), edit)
        except NoEditError as error:
            assert "not written out" in str(error) and b"= SHARED" in old
            continue
        new = draft.data(str(path))
        assert edit(starlark.parse(new)) == new
        assert sorted(re.findall(rb"#[^\r\n]*", new)) == sorted(re.findall(rb"#[^\r\n]*", old))
        assert set(strings(new)) >= set(strings(old)) - {"//old:x"} | set(added)
        assert ast.get_docstring(starlark.parse(new).tree) == ast.get_docstring(starlark.parse(old).tree)
        assert new.count(b"\r\n") == (new.count(b"\n") if b"\r\n" in old else 0)
        assert new.startswith(codecs.BOM_UTF8) == old.startswith(codecs.BOM_UTF8)
    assert len(draft.edits) > len(SEEDS) / 2
    with journal.editing(str(root)) as log:
        log.apply(draft.edits)
    assert all(originals[root / edit.path] != (root / edit.path).read_bytes() for edit in draft.edits)
    journal.undo(str(root))
    assert {path: path.read_bytes() for path in originals} == originals


def test_a_file_that_buildifier_left_alone_is_left_alone_after_any_edit(tmp_path):
    require(buildifier.PROGRAM.exists(), "buildifier")
    found = list(cases(tmp_path / "workspace"))
    paths = [path for path, _, _ in found]
    for path in paths:
        path.write_bytes(path.read_bytes().removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n"))
    for _ in range(3):  # Its first result is not always its last.
        subprocess.run([buildifier.PROGRAM, *paths], check=True)
    edited = {}
    for path, edit, _ in found:
        try:
            edited[path] = edit(starlark.parse(path.read_bytes()))
        except NoEditError:
            continue
        path.write_bytes(edited[path])
    subprocess.run([buildifier.PROGRAM, *edited], check=True)
    assert len(edited) > len(SEEDS) * 0.9
    for path, data in edited.items():
        assert path.read_bytes().decode("latin-1") == data.decode("latin-1"), path
