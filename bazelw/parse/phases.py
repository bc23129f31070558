"""In which phase of a build an error arose, by what Bazel says of it."""

import re
from collections.abc import Sequence

from bazelw.model.failure import Kind, Phase

# The first that matches counts, since a later phase's message quotes the error of an earlier one.
_SIGNS = {
    Phase.OPTIONS: r"Unrecognized (?:option|arguments)|Invalid options syntax|startup option|While parsing option"
    r"|Config values? .{0,200}not defined|Command '[^']*' not found|only supported from within|Must specify a target",
    Phase.FETCH: r"during the fetch of|fetching \w+ rule|Error downloading|failed to fetch|module extension",
    Phase.MODULES: r"MODULE\.bazel(?::\d|\.lock| file|\", line)|main repository mapping|dependency chain|in registries"
    r"|Yanked version|root module requires|Direct dependency check|compatibility (?:level|check)",
    Phase.EXECUTION: r"was not created|not all outputs were created|missing input file|output TreeArtifact",
    Phase.ANALYSIS: r"in \w+ rule @*[\w.~+-]*//|Analysis of |While resolving toolchains|configurable attribute"
    r"|is not visible from\s+(?:target|')|is incompatible and cannot|referenced by '",
    Phase.LOADING: r"no such (?:target|package)|rror loading |Skipping '|Traceback \(most recent|contains errors"
    r"|(?:BUILD|BUILD\.bazel|WORKSPACE|\.bzl):\d+:\d+: ",
}
_PATTERNS = {phase: re.compile(signs) for phase, signs in _SIGNS.items()}
_LINES_READ = 3


def phase_of(kind: Kind, header: str, output: Sequence[str]) -> Phase | None:
    if kind.is_action:
        return Phase.EXECUTION
    if kind is not Kind.ERROR:
        return None
    start = "\n".join([header, *output[:_LINES_READ]])
    return next((phase for phase, pattern in _PATTERNS.items() if pattern.search(start)), None)
