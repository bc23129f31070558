"""`bazelw doctor`: which Bazel runs and why, the settings in force, and what this machine has."""

from __future__ import annotations

import argparse
import os
import platform
import shutil
import sys

import bazelw
from bazelw.bazel import installs, launchers, workspace
from bazelw.bazel.locate import Bazel, NoBazelError, Search
from bazelw.config import location, settings
from bazelw.model.finding import InconclusiveError
from bazelw.probes.compiler.actions import Action
from bazelw.probes.compiler.linker import linker_of
from bazelw.report import as_json, blocks
from bazelw.report.blocks import Block, Row, Tone, labelled
from bazelw.report.record import VERSION, Checkup, Fact, Section
from bazelw.state import store
from bazelw.system import environ, machine, notice, process
from bazelw.system.masking import mask
from bazelw.system.words import listing

_BROKEN = "broken"
_LEAST_DISK = 2**29


def run(options: argparse.Namespace) -> int:
    root = workspace.find_root()
    sections = {
        "this installation": _installation(),
        "launchers": _launchers(),
        "Bazel": _bazel(Search(root, [])),
        "settings": _settings(root),
        "C and C++": _toolchain(),
        "machine": _machine(root),
    }
    sections = {title: [(label, mask(text)) for label, text in rows] for title, rows in sections.items()}
    is_ok = all(map(_is_ok, sections.values()))
    if options.json:
        described = [Section(title, _is_ok(rows), _grouped(rows)) for title, rows in sections.items()]
        notice.write_document(as_json.text_of(Checkup(VERSION, bazelw.__version__, is_ok, described)))
    else:
        for title, rows in sections.items():
            blocks.show(Block(title, rows, tone=Tone.GOOD if _is_ok(rows) else Tone.BAD), fd=1)
    return 0 if is_ok else 1


def _is_ok(rows: list[Row]) -> bool:
    return all(label != _BROKEN for label, _ in rows)


def _grouped(rows: list[Row]) -> list[Fact]:
    """A row with no label goes on from the one above."""
    facts: list[Fact] = []
    for label, text in rows:
        if label or not facts:
            facts.append(Fact(label, []))
        facts[-1].values.append(blocks.unmarked(text))
    return facts


def _installation() -> list[Row]:
    return [
        ("version", f"bazelw {bazelw.__version__}"),
        ("in", os.path.realpath(os.path.dirname(bazelw.__file__))),
        ("python", f"{platform.python_version()}, {sys.executable}"),
    ]


def _kind_of(path: str) -> str:
    kinds = {
        "bazelw": launchers.is_bazelw,
        "Bazelisk": launchers.is_bazelisk,
        "the installer's script": launchers.is_installer_script,
        "a script that splits arguments at spaces": launchers.splits_arguments,
        "a script": launchers.script_of,
    }
    return next((kind for kind, is_it in kinds.items() if is_it(path)), "a binary")


def _launchers() -> list[Row]:
    paths = list({os.path.realpath(path): path for path in installs.on_path("bazel")}.values())
    rows = labelled("on PATH", [f"{path} ({_kind_of(path)})" for path in paths] or ["no bazel"])
    if not paths or not launchers.is_bazelw(paths[0]):
        rows.append(("note", "plain `bazel` does not go through bazelw; `bazelw shim` sets that up"))
    return rows


def _bazel(search: Search) -> list[Row]:
    rows = [("root", search.root or "this folder is in no workspace"), ("pin", str(search.pin or "none"))]
    try:
        bazel = search.choose()
    except NoBazelError as error:
        return [*rows, (_BROKEN, str(error)), *error.rows]
    rows += [("chosen", bazel.path), ("why", bazel.reason), *_version(bazel)]
    if search.wrapper:
        rows.append(("wrapper", f"{search.wrapper} {'runs first' if bazel.wrapper else 'is not run by this Bazel'}"))
    plain = [path for path in installs.on_path("bazel") if not launchers.is_bazelw(path)]
    others = {os.path.realpath(path): path for path in (*plain, *(install.path for install in search.installed()))}
    others.pop(os.path.realpath(bazel.path), None)
    return rows + labelled("shadowed", list(others.values()))


def _version(bazel: Bazel) -> list[Row]:
    env = bazel.environment(watching=True)
    if not (version := installs.ask_version(bazel.path, env)):
        # Old releases have no --version. Outside a workspace `version` neither starts a server nor disturbs one.
        result = process.run([os.path.abspath(bazel.path), "version"], 60, cwd="/", env=env)
        if not result.ok:
            return [(_BROKEN, "it does not start: " + (result.stderr or result.stdout).strip().partition("\n")[0])]
        version = installs.build_label(result.stdout)
    pin = bazel.pin
    problems = [(_BROKEN, f"the pin {pin} is not met by any install")] if pin and pin.rejects(version) else []
    return [("version", version or "a development build"), *problems]


def _settings(root: str | None) -> list[Row]:
    in_force = settings.load(root)

    def sourced(key: str, value: object) -> str:
        return f"{key} = {value} ({in_force.sources.get(key, 'default')})"

    values = [
        sourced("mode", in_force.mode.value),
        sourced("max_attempts", in_force.max_attempts),
        sourced("remember", str(in_force.remember).lower()),
        *(sourced(f"remedies.{remedy_id}", level.value) for remedy_id, level in in_force.permissions.items()),
    ]
    if in_force.default_targets:
        values.append(sourced("default_targets", {key: list(value) for key, value in in_force.default_targets.items()}))
    return [
        *labelled("files", location.paths(root) or [f"none; yours would be {location.user_file()}"]),
        *labelled("in force", values),
        *labelled("own", list(in_force.own_remedies)),
        ("fixes", f"{len(store.load(root).fixes) if root else 0} remembered, in {environ.state_folder()}"),
        *((_BROKEN, problem) for problem in in_force.problems),
    ]


def _toolchain() -> list[Row]:
    wanted = os.environ.get("CC")
    path = next(filter(None, map(shutil.which, [wanted] if wanted else ["gcc", "clang", "cc"])), None)
    linkers = ("linkers", listing(filter(shutil.which, ("ld.lld", "ld.gold", "ld.mold", "ld.bfd", "ld")), 9) or "none")
    if not path:
        return [(_BROKEN, f"CC names {wanted}, which is not found") if wanted else ("compiler", "none found"), linkers]
    action = Action(os.path.abspath(path), (), "/", for_tool=False)
    version = process.run([action.compiler, "--version"], 20).stdout.partition("\n")[0]
    try:
        with linker_of(action) as linker:
            links = linker.lacks([]) == []
    except InconclusiveError:
        links = False
    trial = ("trial", "a small program links") if links else (_BROKEN, "a small program does not link")
    return [("compiler", f"{path}: {version}"), linkers, trial]


def _machine(root: str | None) -> list[Row]:
    folders = filter(None, [root, os.path.abspath(os.path.dirname(environ.cache_folder()))])
    disks = {sentence: free for free, sentence in map(machine.describe_disk, folders)}
    rows = [(_BROKEN if free < _LEAST_DISK else "disk", sentence) for sentence, free in disks.items()]
    return [("memory", machine.describe_memory()), *rows]
