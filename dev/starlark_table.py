"""Prints bazelw/knowledge/starlark.txt from the jars of real releases.

python -m dev.starlark_table JAVAP BAZEL... > starlark.txt      (oldest release first, from 4 on)
"""

import ast
import io
import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from dev.flag_table import fields

ANNOTATION = re.compile(r"net\.starlark\.java\.annot\.(StarlarkBuiltin|StarlarkMethod|Param)\(\n\s+name=\"([^\"]+)\"")
DECLARATION = re.compile(r"(?m)^[a-z ]*(?:class|interface) \S.*")
RULES, ATTRIBUTES, NAME = 1, 2, 1


def ask(bazel):
    with tempfile.TemporaryDirectory() as workspace:
        Path(workspace, "WORKSPACE").touch()
        Path(workspace, "MODULE.bazel").touch()
        commands = (["info", "release"], ["info", "install_base"], ["info", "build-language"], ["clean", "--expunge"])
        return [subprocess.check_output([bazel, *command], cwd=workspace) for command in commands][:3]


def annotated(javap, jar):
    """Each type, `type.field`, global function and `function(parameter)` that is written in Java."""
    with zipfile.ZipFile(jar) as archive:
        classes = [name for name in archive.namelist() if re.match(r"com/google/devtools/.*class|net/starlark/", name)]
        marked = [name for name in classes if b"Lnet/starlark/java/annot/Starlark" in archive.read(name)]
    listing = subprocess.check_output([javap, "-v", "-cp", jar, *(name.removesuffix(".class") for name in marked)])
    holders, functions, parents = {}, {}, {}
    for text in listing.decode(errors="replace").split("\nClassfile "):
        if not (declaration := DECLARATION.search(text)):
            continue
        own, *parents[own] = re.findall(r"\w+(?:\.[\w$]+)+", without_type_arguments(declaration[0]))
        for kind, name in ANNOTATION.findall(text):
            if kind == "StarlarkBuiltin":
                holders[own] = name
            elif kind == "StarlarkMethod":
                functions.setdefault(own, []).append(name)
            else:
                yield f"{functions[own][-1]}({name})"

    def lineage(name):
        return {name}.union(*map(lineage, parents.get(name, ())))

    yield from holders.values()
    of_types = set()
    for classes in map(lineage, parents):
        for holder in filter(None, map(holders.get, classes)):
            of_types |= classes
            yield from (f"{holder}.{function}" for each in classes for function in functions.get(each, ()))
    yield from (function for name in functions.keys() - of_types for function in functions[name])


def without_type_arguments(text):
    shorter = re.sub(r"<[^<>]*>", "", text)
    return text if shorter == text else without_type_arguments(shorter)


def in_starlark(jar):
    """The same for cc_common and its like, which later releases have as a struct in a built-in .bzl file."""
    with zipfile.ZipFile(jar) as archive:
        inner = next((name for name in archive.namelist() if name.endswith("builtins_bzl.zip")), None)
        builtins = zipfile.ZipFile(io.BytesIO(archive.read(inner))) if inner else None
    for name in builtins.namelist() if builtins else ():
        if holder := re.fullmatch(r".*/(\w+_common)(?:_bazel)?\.bzl", name):
            tree = ast.parse(builtins.read(name))
            functions = {node.name: node.args for node in tree.body if isinstance(node, ast.FunctionDef)}
            for keyword in (node for node in ast.walk(tree) if isinstance(node, ast.keyword) and node.arg):
                if arguments := functions.get(getattr(keyword.value, "id", "")):
                    yield f"{holder[1]}.{keyword.arg}"
                    yield from (f"{keyword.arg}({each.arg})" for each in (*arguments.args, *arguments.kwonlyargs))


def of_native_rules(build_language):
    for rule in map(fields, fields(build_language.removesuffix(b"\n"))[RULES]):
        yield (name := rule[NAME][0].decode())
        yield from (f"{name}({fields(attribute)[NAME][0].decode()})" for attribute in rule.get(ATTRIBUTES, []))


def main():
    javap, *bazels = sys.argv[1:]
    majors = {}
    for bazel in bazels:
        release, install_base, build_language = ask(bazel)
        jar = f"{install_base.decode().strip()}/A-server.jar"
        for name in {*annotated(javap, jar), *in_starlark(jar), *of_native_rules(build_language)}:
            majors.setdefault(name, []).append(int(re.search(rb"\d+", release)[0]))
    spans = {name: (seen[0], seen[-1]) for name, seen in majors.items() if re.fullmatch(r"[\w.()]+", name)}
    whole = min(first for first, _ in spans.values()), max(last for _, last in spans.values())
    print("# Made by dev/starlark_table.py: name, first and last major version seen. What all have is left out.")
    print("*", *whole)
    for name, span in sorted(spans.items()):
        # A field or a parameter that came and went with its type or function is no news.
        outer = re.split(r"[.(]", name)[0]
        if span != whole and (outer == name or span != spans.get(outer)):
            print(name, *span)


if __name__ == "__main__":
    main()
