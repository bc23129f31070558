"""Runs a command with consent to edits, and looks at what it made of the files."""


def texts(real):
    paths = (path for path in real.root.rglob("*") if path.is_file() and not path.is_symlink())
    named = {str(path.relative_to(real.root)): path for path in paths}
    return {
        name: path.read_bytes() for name, path in named.items() if not name.startswith(("bazel-", "MODULE.bazel.l"))
    }


def edited(real, command, builds=2, is_unsafe=False):
    """Gives the new text of each file that changed, after a look that `undo` brings the old ones back."""
    before = texts(real)
    real.calls()
    result = real.bazelw("--fix", *(["--unsafe-fixes"] if is_unsafe else []), *command.split())
    assert result.returncode == 0, result.stderr
    assert len(real.builds()) == builds, result.stderr
    after = texts(real)
    assert real.bazelw("undo").returncode == 0
    assert texts(real) == before
    return {name: data.decode() for name, data in after.items() if data != before.get(name)}


def left_alone(real, command):
    """Gives what was said, in spite of consent to safe edits."""
    before = texts(real)
    result = real.bazelw("--fix", *command.split())
    assert (result.returncode, texts(real)) == (1, before), result.stderr
    return " ".join(result.stderr.partition("bazelw:")[2].split())


def without_spaces(changed):
    return {name: "".join(text.split()).replace(",]", "]") for name, text in changed.items()}
