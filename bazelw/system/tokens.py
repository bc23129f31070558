"""Finds credentials that tools print with no flag or address around them."""

import re

from bazelw.system.masking import MASK

_NAME = r"(?:token|secret|password|passwd|api[_-]?key|access[_-]?key|private[_-]?key)"
# Each keeps its first group.
_SHAPES = (
    # GitHub, GitLab, Slack, npm, PyPI, AWS and Google give their tokens a prefix, and a JSON web token has one.
    re.compile(r"\b(gh[opsur]_|github_pat_|glpat-|xox[abprs]-|npm_(?=[A-Za-z0-9]{36})|pypi-(?=AgE)|AIza)[\w-]{16,}"),
    re.compile(r"\b(A[KS]IA)[A-Z0-9]{16}\b"),
    re.compile(r"\b(eyJ)[\w-]{8,2000}\.[\w-]{8,}\.[\w-]+"),
    re.compile(r"(^)(?=\S*[A-Z])(?=\S*\d)[A-Za-z0-9+][A-Za-z0-9+/]{59,75}={0,2}$"),  # A line of a PEM key.
    re.compile(rf"""(?i)({_NAME}["']? ?[:=] ?["'])[^\s"']{{4,}}(?=["'])"""),  # JSON, and source code.
    re.compile(rf"(?i)({_NAME}: )(?=\S{{0,200}}\d)\S{{8,}}"),  # YAML, and prose.
    re.compile(rf"(?i)((?<!\S)--?[\w-]{{0,40}}{_NAME} )[^\s-]\S*"),
    re.compile(r"(?i)(\bbearer )[\w.~+/=-]{12,}"),
    re.compile(r"((?<!\S)(?:-u|--user) [^\s:]{1,100}:)\S+"),  # curl.
)


def mask_tokens(line: str) -> str:
    for shape in _SHAPES:
        line = shape.sub(rf"\1{MASK}", line)
    return line
