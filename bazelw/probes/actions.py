"""The action behind a failure, from Bazel's own records. The text only says where to look."""

from __future__ import annotations

import glob
import itertools
import json
import os
import re
import shlex
from dataclasses import dataclass

from bazelw.bazel import workspace
from bazelw.diagnose.findings import Failure
from bazelw.probes import output_base
from bazelw.probes.scene import Scene, once
from bazelw.system import files

LINK_INPUT = re.compile(r"[^-@].*\.(?:o|lo|a|so(?:\.\d+)*|rlib|dylib)")
# These choose which programs the compiler runs.
_CHOOSES_TOOLS = ("-B", "-fuse-ld", "--ld-path", "--gcc-toolchain", "--sysroot", "--specs", "-specs", "-resource-dir")


@dataclass(frozen=True)
class Action:
    compiler: str
    args: tuple[str, ...]
    execroot: str
    for_tool: bool
    env: tuple[tuple[str, str], ...] = ()

    def path(self, name: str) -> str:
        return os.path.join(self.execroot, name)

    def value_of(self, option: str) -> str:
        return next((value for word, value in zip(self.args, self.args[1:], strict=False) if word == option), "")

    @property
    def side(self) -> str:
        """What goes in front of `copt`, `cxxopt` or `linkopt` to reach this action."""
        return "host_" if self.for_tool else ""

    @property
    def has_failed(self) -> bool:
        """Its inputs are there and its output, which Bazel deletes before it starts an action, is not."""
        output = self.value_of("-o")
        inputs = [word for word in self.args if word != output and LINK_INPUT.fullmatch(word)]
        inputs = [word for word in inputs if word.startswith("bazel-out/") or os.path.isabs(word)]
        return (
            bool(output) and not os.path.exists(self.path(output)) and all(map(os.path.exists, map(self.path, inputs)))
        )


def failed_action(scene: Scene, failure: Failure) -> Action | None:
    return next(iter(failed_actions(scene, failure)), None)


def local_action(scene: Scene, failure: Failure) -> Action | None:
    """The failed action, unless it may have run remotely, where a trial on this machine proves nothing."""
    return None if scene.runs_remotely else failed_action(scene, failure)


@once
def failed_actions(scene: Scene, failure: Failure) -> list[Action]:
    """More than one only where an old Bazel does not say whether the target or the tool failed."""
    link = link_on_disk(scene, failure)
    if link and len(failure.command) == 2 and detected_compiler(scene, failure):
        toolchain = _detected_toolchain(scene)
        if all(f'"{word}"' in toolchain for word in link.args if word.startswith(_CHOOSES_TOOLS)):
            return [link]
    return _from_aquery(scene, failure)


def link_has_failed(scene: Scene, failure: Failure) -> bool:
    return bool(link_on_disk(scene, failure) or failed_action(scene, failure))


def link_on_disk(scene: Scene, failure: Failure) -> Action | None:
    """From the parameter file that outlives a failed link. Its compiler is still only what the text says."""
    named = (re.fullmatch(r"(?:-Wl,)?@(bazel-out/.+)-\d\.params", word) for word in failure.command)
    params, base = next(filter(None, named), None), output_base.find(scene)
    if failure.kind != "link" or not params or not base or "/../" in params[1]:
        return None
    for execroot in output_base.execroots(base):
        args = files.read_text(os.path.join(execroot, params[0].partition("@")[2]), 1 << 24).splitlines()
        action = Action(failure.command[0], ("-o", params[1], *args), execroot, failure.for_tool)
        if args and action.has_failed:
            return action
    return None


def detected_compiler(scene: Scene, failure: Failure) -> str | None:
    """The compiler that the text names, if it is the one that Bazel detected on this machine."""
    named = failure.command[0] if failure.command else ""
    return named if named and f'"gcc": {json.dumps(named)}' in _detected_toolchain(scene) else None


@once
def _detected_toolchain(scene: Scene) -> str:
    base = output_base.find(scene)
    paths = glob.glob(f"{glob.escape(base)}/external/*local_config_cc/BUILD") if base else []
    return "".join(map(files.read_text, paths))


def _from_aquery(scene: Scene, failure: Failure) -> list[Action]:
    base, failed = output_base.find(scene), []
    if not base or failure.kind not in ("link", "compile"):
        return []
    for scope in _scopes(scene, failure):
        blocks = [block for block in _aquery(scene, failure.kind, scope) if _describes(block, failure)]
        actions = [_read_action(block, execroot) for block in blocks for execroot in output_base.execroots(base)]
        failed = [action for action in actions if action and action.has_failed]
        # A target that was built in another configuration only lacks its outputs in this one too.
        if alike := [action for action in failed if _has_command(action, failure)]:
            failed = alike
            break
    return sorted(failed, key=lambda action: action.for_tool != failure.for_tool)


def _has_command(action: Action, failure: Failure) -> bool:
    """As far as the message shows it: Bazel cuts a compile's command short, and puts a link's in a file."""
    shown = list(itertools.takewhile("...".__ne__, failure.command[: 1 if failure.kind == "link" else None]))
    return shown == [action.compiler, *action.args][: len(shown)]


def _scopes(scene: Scene, failure: Failure) -> list[str]:
    """The target alone is quick, but a tool, or a target behind a transition, shows only among the dependencies."""
    package = workspace.current_package(scene.root)
    patterns = [*scene.invocation.targets, *(str(option.argument) for option in scene.options.named("") if option.path)]
    if listed := scene.options.last("target_pattern_file"):
        patterns += [line for line in files.read_text(listed).splitlines() if not line.startswith("#")]
    quoted = [f'"{workspace.absolute_label(one, package)}"' for one in patterns if one.strip()[:1] not in "-"]
    is_label = re.fullmatch(r"@?@?[\w.~+-]*//[^\s\"']*", failure.target)
    scopes = [f'"{failure.target}"'] if is_label and not failure.for_tool else []
    # All the actions of a large build would be gigabytes of text.
    narrowed = f"deps({' + '.join(quoted)})"
    if is_label:
        narrowed = f'filter("{_as_pattern(failure.target.partition("//")[2])}", {narrowed})'
    elif output := re.fullmatch(r"(?:Linking|Compiling) (?:.*/)?([\w.+-]+)(?: \[for \w+\])?", failure.description):
        name = output[1] if failure.kind == "link" else os.path.splitext(output[1])[0]
        narrowed = f'outputs(".*{_as_pattern(name)}.*", {narrowed})'
    return [*scopes, narrowed] if quoted else scopes


def _as_pattern(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_]", ".", name)


@once
def _aquery(scene: Scene, kind: str, scope: str) -> list[str]:
    query = f'mnemonic("{"CppLink" if kind == "link" else "CppCompile"}", {scope})'
    result = scene.ask("aquery", *scene.flags_for("aquery"), "--keep_going", "--output=text", query, seconds=45)
    return re.split(r"(?m)^(?=action ')", result.stdout)[1:]


def _describes(block: str, failure: Failure) -> bool:
    label = re.search(r"(?m)^  Target: (\S+)", block)
    if failure.target and label and label[1].lstrip("@") != failure.target.lstrip("@"):
        return False
    description = block.partition("\n")[0].removeprefix("action '").removesuffix("'")
    if " of rule '" not in failure.description:
        return description == failure.description
    return failure.kind == "link" or os.path.basename(description.split()[1]) in failure.text


def _read_action(block: str, execroot: str) -> Action | None:
    command = re.search(r"(?ms)^  Command Line: \(exec (.*?[^\\])\)$", block)
    if not command or not re.search(r"(?m)^  Mnemonic: Cpp(?:Link|Compile)$", block):
        return None
    compiler, *args = shlex.split(command[1].replace("\\\n", " "))
    variables = re.search(r"(?m)^  Environment: \[(.*)\]$", block)
    env = tuple(re.findall(r"(?:^|, )(\w+)=(.*?)(?=, \w+=|$)", variables[1])) if variables else ()
    for_tool = bool(re.match(r".* \[for (?:tool|host)\]'", block))
    return Action(compiler, tuple(args), execroot, for_tool, env)
