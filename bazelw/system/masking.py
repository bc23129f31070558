"""Keeps credentials and control characters out of all that bazelw prints or stores."""

from __future__ import annotations

import re
from collections.abc import Sequence

MASK = "***"
_SECRET_FLAG = r"--[\w-]{0,60}(?:_header|_env|_password|_token|api_key)"
# The advice and the fixes name these, and none of them can hold a credential.
_HARMLESS = re.compile(
    r"(?:CC|CXX|PATH|JAVA_HOME|CCACHE_DISABLE|PYTHON_BIN_PATH|BAZEL_LINK(?:LIBS|OPTS)|LD_LIBRARY_PATH|ANDROID_\w*HOME"
    r"|GCC_HOST_COMPILER_PATH|(?:TF|HERMETIC)_CUDA_COMPUTE_CAPABILITIES|HERMETIC_PYTHON_VERSION)="
)
_FLAG_IN_TEXT = re.compile(rf"""(['"]?)({_SECRET_FLAG})(=| (?=['"]?[\w-]+=))""")
_WORD = re.compile(r"""(?:"[^"]*"|'[^']*'|\S)+""")
_SCHEME = re.compile(r"""(?i)(?:bearer|basic|token)$""")
_ELSEWHERE = (
    re.compile(r"(://[^\s/:@]{0,200}:)[^\s/]{1,500}(?=@)"),
    re.compile(r"(?<!ssh)(://)[^\s/:@]{1,500}(?=@)"),
    re.compile(r"((?<![\w/:.-])[\w.-]{1,100}:)(?!//)[^\s/@]{1,200}(?=@[\w.-]+:\d)"),
    re.compile(r"(?i)([?&][\w-]{0,40}(?:token|key|secret|signature|sig|password|credential|jwt)=)[^\s&\]'\"]+"),
    re.compile(r"(?i)((?:token|secret|password|passwd|api[_-]?key)\w{0,20}=)[^\s&'\"]+"),
    re.compile(r"(?i)(authorization[:=] ?(?:bearer |basic )?)[^\s'\"]+"),
)
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")

_known_secrets: set[str] = set()


def mask_argv(argv: Sequence[str]) -> list[str]:
    """Also notes each secret, so that it is masked where a build's text repeats it with no flag in front."""
    masked = []
    for previous, word in zip(["", *argv], argv, strict=False):
        flag, equals, value = word.partition("=")
        if equals and re.fullmatch(_SECRET_FLAG, flag):
            masked.append(f"{flag}={_mask_value(flag, value)}")
        else:
            masked.append(_mask_value(previous, word) if re.fullmatch(_SECRET_FLAG, previous) else _mask_rest(word))
    return masked


def mask(text: str) -> str:
    for secret in sorted(_known_secrets, key=len, reverse=True):
        text = text.replace(secret, MASK)
    pieces, position = [], 0
    while found := _FLAG_IN_TEXT.search(text, position):
        end = _end_of_value(text, found)
        value = text[found.end() : end]
        pieces += [text[position : found.end()], _mask_value(found[2], value.strip("'\""), note=False)]
        position = end
    return _mask_rest("".join([*pieces, text[position:]]))


def printable(text: str) -> str:
    return _CONTROL.sub(" ", mask(text))


def _end_of_value(text: str, flag: re.Match[str]) -> int:
    if flag[1] and (closing := text.find(flag[1], flag.end())) >= 0:
        return closing
    word = _WORD.match(text, flag.end())
    if word and _SCHEME.search(word[0]):  # Bazel echoes `Authorization=Bearer abc` with no quotes.
        word = _WORD.match(text, word.end() + 1) or word
    return word.end() if word else flag.end()


def _mask_value(flag: str, value: str, note: bool = True) -> str:
    name, equals, secret = value.partition("=")
    if flag.endswith("_env") and (not equals or _HARMLESS.match(value)):
        return _mask_rest(value)
    if note:
        # Short values like `1` or `true` are everywhere, and masking those would garble the text.
        _known_secrets.update(part for part in (secret, *secret.split()[-1:]) if len(part) >= 8 and part[0] != "/")
    return f"{name}={MASK}" if equals and flag.endswith(("_env", "_header")) else MASK


def _mask_rest(text: str) -> str:
    for pattern in _ELSEWHERE:
        text = pattern.sub(rf"\1{MASK}", text)
    return text
