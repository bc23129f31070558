"""Whatever the faults, --fix --unsafe-fixes loses nothing. Bare Bazel is the judge. `--seeds=200` tries more."""

import json

from tests.real import generated


def every_byte(root):
    paths = (path for top in root.iterdir() if not top.name.startswith("bazel-") for path in (top, *top.rglob("*")))
    return {path: (path.is_symlink(), path.stat().st_mode, path.read_bytes()) for path in paths if path.is_file()}


def outcomes(real):
    """The targets that build, those that are skipped, and the tests."""
    path = real.scratch / "events.json"
    real.plain("build", "-k", f"--build_event_json_file={path}", "//...")
    events = [json.loads(line) for line in path.read_text().splitlines()]

    def labels(kind, holds):
        return {event["id"][kind]["label"] for event in events if kind in event["id"] and holds(event)}

    return (
        labels("targetCompleted", lambda event: event.get("completed", {}).get("success")),
        labels("targetCompleted", lambda event: event.get("aborted", {}).get("reason") == "SKIPPED"),
        set(real.plain("query", "-k", "tests(//...)").stdout.split()),
    )


def test_nothing_is_lost(real, workspace_seed):
    project, command = generated.project_and_command(workspace_seed)
    real.write(project.files | {"MODULE.bazel": real.bazel_dep("platforms")})
    for name, target in project.links.items():
        (real.root / name).symlink_to(target)
    built, skipped, tests = outcomes(real)
    before = every_byte(real.root)

    result = real.bazelw("--fix", "--unsafe-fixes", *command)
    said = f"{command}\n{result.stderr}"
    built_now, skipped_now, tests_now = outcomes(real)
    assert "//sound:sound" in built and "bazelw: warning" not in result.stderr, said
    assert (built - built_now, skipped_now - skipped, tests - tests_now) == (set(), set(), set()), said
    loading = {label.partition(":")[0] for label in tests_now}
    assert {label for label in project.tests if label.partition(":")[0] in loading} <= tests_now, said
    written = b"".join(data for _, _, data in every_byte(real.root).values()).decode()
    assert not [fake for fake in project.fakes if f'"{fake}' in written], said
    assert result.returncode != 0 or real.plain(*command).returncode == 0, said
    if "-k" in command:  # Doing nothing would lose nothing too.
        assert project.curable <= built_now, said

    assert real.bazelw("undo").returncode == 0
    assert every_byte(real.root) == before, said
