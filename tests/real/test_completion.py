"""Tab, pressed in real shells."""

import shutil

import pytest

from tests.conftest import require
from tests.fake.plays import VPN_REMEDY

BASH_BAZEL = """
source /usr/share/bash-completion/bash_completion
mkdir -p ~/.local/share/bash-completion/completions
bazel help completion bash 2>/dev/null >~/.local/share/bash-completion/completions/bazel
"""
# Bazel prints its own script only for bash. These stand in for its others.
ZSH_BAZEL = """
bindkey -e; autoload compinit; compinit -uD
_bazel() { ((CURRENT == 2)) && compadd build; [[ $words[2] == build ]] && compadd -- //:app --keep_going }
compdef _bazel bazel
"""
FISH_BAZEL = """
complete -c bazel -f -n __fish_use_subcommand -a build
complete -c bazel -f -n '__fish_seen_subcommand_from build' -a '//:app --keep_going'
"""
SHELLS = {
    "bash": ("--norc", BASH_BAZEL, 'eval "$(bazelw completion bash)"'),
    "zsh": ("-f", ZSH_BAZEL, 'eval "$(bazelw completion zsh)"'),
    "fish": ("--no-config", FISH_BAZEL, "bazelw completion fish | source"),
}
TO_START, TO_END = "\x01", "\x05"
COMPLETED = {
    "expl": "explain",
    "--unsa": "--unsafe-fixes",
    "--fix --unsa": "--fix --unsafe-fixes",
    "explain --format=sa": "explain --format=sarif",
    "explain --format li": "explain --format lines",
    "explain --json saved": "explain --json saved $(touch harm).log",
    "remedies link-libat": "remedies link-libatomic",
    "remedies vp": "remedies vpn",
    "fixes for": "fixes forget",
    "doctor --j": "doctor --json",
    "bui": "build",
    "--fix build //:a": "--fix build //:app",
    "build --keep_goi": "build --keep_going",
    "build --unsafe-f": "build --unsafe-f",
    "--fix expl": "--fix expl",
}


def completed(user, shell, lines):
    """What each line has become after a Tab."""
    option, of_bazel, ours = SHELLS[shell]
    (user.scratch / "set-up").write_text(f"{of_bazel}{ours}\n")
    out = user.scratch / "completed"
    terminal = user.terminal(shutil.which(shell), option, "-i")
    terminal.delaybeforesend = None
    typed = [f"bazelw {line}\t{TO_START}echo {TO_END} >>{out}" for line in lines]
    for number, keys in enumerate([f"source {user.scratch}/set-up", *typed]):
        terminal.send(f"{keys}; echo done''{number}\r")
        terminal.expect(f"done{number}")
    terminal.send("exit\r")
    terminal.finish()
    return [line.removeprefix("bazelw ") for line in out.read_text().splitlines()]


@pytest.mark.parametrize("shell", SHELLS)
def test_ours_is_completed_and_the_rest_is_left_to_bazel(real, shell):
    require(shutil.which(shell), shell)
    hostile = (VPN_REMEDY % "advice").replace('"vpn"', '"vp$(touch harm)"')
    build = 'filegroup(name = "app")\n'
    real.write({".bazelw.toml": VPN_REMEDY % "advice" + hostile, "saved $(touch harm).log": "", "BUILD": build})
    assert completed(real, shell, COMPLETED) == list(COMPLETED.values())
    assert not (real.root / "harm").exists()
