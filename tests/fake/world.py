"""A scripted Bazel whose targets behave as world.json says. It keeps an output base, and notes what it starts."""

import json
import os
import sys

FOLDER = os.path.dirname(os.path.abspath(sys.argv[0]))
OUTPUT_BASE = f"{FOLDER}/output-base"
FIX = "--define=mirror=off"


def error_of(target, state, flags):
    if state == "beyond help" or (state == "needs the fix" and FIX not in flags):
        return f"ERROR: /w/BUILD:1:1: corp-mirror is out of reach for {target}"
    if state == "has a bug" or (state == "breaks with the fix" and FIX in flags):
        return f"ERROR: /w/BUILD:2:1: Executing genrule {target} failed: (Exit 1)"
    return None


def play(world, command, arguments):
    """The exit code, the errors and the targets that were started."""
    flags = [argument for argument in arguments if argument.startswith("-")]
    errors, started = [], []
    for target in (argument for argument in arguments if argument.startswith("//")):
        if error := error_of(target, world[target], flags):
            errors.append(error)
            if not {"-k", "--keep_going"} & set(flags):
                break
        elif command != "build":
            started.append(target)
    has_failed_test = command == "test" and any(world[target] == "fails its test" for target in started)
    return 1 if errors else 3 if has_failed_test else 0, errors, started


def write(path, text, mode="w"):
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, mode) as file:
        file.write(text)


def main():
    command, *arguments = sys.argv[1:]
    write(f"{OUTPUT_BASE}/lock", "")
    if command not in ("build", "test", "run"):
        print(OUTPUT_BASE if "output_base" in arguments else "bazel 8.7.0")
        return 0
    with open(f"{FOLDER}/world.json") as file:
        exit_code, errors, started = play(json.load(file), command, arguments)
    write(f"{FOLDER}/calls", json.dumps(sys.argv[1:]) + "\n", "a")
    for error in errors:
        print(error, file=sys.stderr)
    script = next((argument.partition("=")[2] for argument in arguments if argument.startswith("--script_path=")), "")
    for target in started:
        if script:
            write(script, f"#!/bin/sh\necho {target} >>{FOLDER}/started\n")
            continue
        # No line tells of a test, as under --ui_event_filters.
        write(f"{OUTPUT_BASE}/execroot/_main/bazel-out/k8/testlogs/{target[3:]}/test.log", "")
        write(f"{FOLDER}/started", f"{target}\n", "a")
    return exit_code


if __name__ == "__main__":
    sys.exit(main())
