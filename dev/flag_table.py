"""Prints bazelw/knowledge/flags.txt from the help of real releases.

python -m dev.flag_table BAZEL... > flags.txt      (oldest release first)
"""

import base64
import re
import subprocess
import sys
import tempfile
from pathlib import Path

NAME, HAS_NEGATION, DOCUMENTATION, COMMANDS, EFFECTS, REQUIRES_VALUE, OLD_NAME = 1, 2, 3, 4, 7, 10, 11
COLUMNS = "name, kind, first and last major version seen, set of commands, old name, a no-op since, a switch until"
# Completion marks these with "=", but they never take the next word.
OPTIONAL_VALUE = {"subcommands", "cache_test_results"}


def varint(stream):
    value = shift = 0
    for byte in stream:
        value |= (byte & 127) << shift
        shift += 7
        if byte < 128:
            return value
    return None


def fields(message):
    stream, found = iter(message), {}
    while (key := varint(stream)) is not None:
        value = varint(stream)
        if key & 7:
            value = bytes(next(stream) for _ in range(value))
        found.setdefault(key >> 3, []).append(value)
    return found


def ask(bazel):
    with tempfile.TemporaryDirectory() as workspace:
        Path(workspace, "WORKSPACE").touch()
        Path(workspace, "MODULE.bazel").touch()
        commands = (["info", "release"], ["help", "flags-as-proto"], ["help", "completion"], ["clean", "--expunge"])
        return [subprocess.check_output([bazel, *command], cwd=workspace, text=True) for command in commands][:3]


def commands_of(row):
    """A command that took the flag in fewer releases than had it is followed by those, as in fetch:7-9."""
    for command, majors in sorted(row["commands"].items()):
        first, last = majors[0], majors[-1]
        yield command if (first, last) == (row["first"], row["last"]) else f"{command}:{first}-{last}"


def does_nothing(flag):
    is_said = re.match(rb"(?i)(?:deprecated\W+)?no-?op\b", flag.get(DOCUMENTATION, [b""])[0])
    return bool(is_said) or b"NO_OP" in flag.get(EFFECTS, [])


def main():
    table = {}
    for bazel in sys.argv[1:]:
        release, proto, completion = ask(bazel)
        major = int(re.search(r"\d+", release)[0])
        valued = set(re.findall(r"--([\w:]+)=", completion)) - OPTIONAL_VALUE
        for flag in map(fields, fields(base64.b64decode(proto))[1]):
            name = flag[NAME][0].decode()
            commands = {command.decode() for command in flag.get(COMMANDS, [])} - {"startup"}
            if not commands or " " in name:
                continue
            takes_value = flag.get(REQUIRES_VALUE, [name in valued])[0]
            row = table.setdefault(name, {"first": major, "old": "-", "commands": {}})
            row["kind"] = "value" if takes_value else "switch" if flag.get(HAS_NEGATION, [0])[0] else "bare"
            row["last"] = major
            row["no_op"] = row.get("no_op", "-").replace("-", str(major)) if does_nothing(flag) else "-"
            row["switch"] = major if row["kind"] == "switch" else row.get("switch", "-")
            for command in commands:
                row["commands"].setdefault(command, []).append(major)
            row["old"] = flag.get(OLD_NAME, [b""])[0].decode() or row["old"]
    print(f"# Made by dev/flag_table.py: {COLUMNS}")
    sets = {}
    for name, row in sorted(table.items()):
        commands = sets.setdefault(",".join(commands_of(row)), f"@{len(sets)}")
        print(name, row["kind"], row["first"], row["last"], commands, row["old"], row["no_op"], row["switch"])
    for commands, name in sets.items():
        print(name, commands)


if __name__ == "__main__":
    main()
