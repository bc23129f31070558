"""The options of `bazelw` itself, which stand before Bazel's command. Every command loads this."""

from bazelw.bazel.invocation import Invocation, words_of

NAMES = ("--fix", "--unsafe-fixes", "--diff")


class OwnOptions:
    """Under --diff, `patch_fd` is where the patch goes."""

    def __init__(self, given: tuple[str, ...] = ()) -> None:
        self.given = given
        self.fix, self.unsafe_fixes, self.diff = (name in given for name in NAMES)
        self.patch_fd = 1


def split(argv: list[str]) -> tuple[OwnOptions, list[str]]:
    """Ours, and the arguments that are left for Bazel."""
    typed = Invocation.parse(argv)
    given = tuple(option.words[0] for option in typed.startup_options if option.words[0] in NAMES)
    if not given:
        return OwnOptions(), argv
    startup = words_of(option for option in typed.startup_options if option.words[0] not in NAMES)
    return OwnOptions(given), Invocation(startup, typed.command, typed.args).argv
