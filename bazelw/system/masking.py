"""Finds credentials in text by their shape, and keeps control characters out of what bazelw prints."""

from __future__ import annotations

import re

MASK = "***"
SECRET_NAME = re.compile(
    r"(?i)token|secret|passw|credential|signature|auth|key|(?<![a-z])(?:pass|pat|pwd|jwt|sig)(?![a-z])"
)
_SECRET_FLAG = r"--[\w-]{0,60}(?:_header|_env|_password|_token|api_key)"
# The fixes name these, and none of them can hold a credential.
HARMLESS_VARIABLE = re.compile(
    r"CC|CXX|PATH|JAVA_HOME|CCACHE_DISABLE|PYTHON_BIN_PATH|BAZEL_LINK(?:LIBS|OPTS)|LD_LIBRARY_PATH|ANDROID_\w*HOME"
    r"|GCC_HOST_COMPILER_PATH|(?:TF|HERMETIC)_CUDA_COMPUTE_CAPABILITIES|HERMETIC_PYTHON_VERSION"
)
_FLAG_IN_TEXT = re.compile(rf"""(['"]?)({_SECRET_FLAG})(=| (?=['"]?[\w-]+=))""")
_WORD = re.compile(r"""(?:"[^"]*"|'[^']*'|\S)+""")
_SCHEME = re.compile(r"(?i)(?<![\w-])(?:bearer|basic|token)$")
_IN_ADDRESSES = (
    # A password may hold a slash. After a port, a slash starts the path.
    re.compile(r"(://[^\s/:@]{0,200}:)(?!\d{1,5}/)(?:[^\s/]{1,500}|[^\s@,\]]{0,500}[^\s@,/])(?=@)"),
    re.compile(r"(?<!ssh)(://)[^\s/:@]{1,500}(?=@)"),
    re.compile(r"((?<![\w/:.-])[\w.-]{1,100}:)(?!//)[^\s/@]{1,200}(?=@[\w.-]+(?::\d|\.[a-z]))"),
)
_URL_QUERY = re.compile(r"(://[^\s?'\"]{1,2000}\?)([^\s\]'\"]+)")
_AFTER_A_NAME = (
    re.compile(r"""(?i)((?:token|secret|password|passwd|[_-]key|apikey|_pass|_pat)\w{0,20}=)(?:"[^"]*"|'[^']*'|\S+)"""),
    re.compile(r"(?i)(authorization[:=] ?(?:bearer |basic )?)[^\s'\"]+"),
)
LABEL = re.compile(r"(?<![\w:/.@-])(?:@@?[\w.~+-]*)?//[\w./+-]*(?::[\w./+-]+)?(?![\w./+:@-]*@)")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def mask(text: str) -> str:
    """For text from a build. It would garble advice, whose flags and variables have the same shapes."""
    pieces, position = [], 0
    while found := _FLAG_IN_TEXT.search(text, position):
        end = _end_of_value(text, found)
        pieces += [text[position : found.end()], _mask_value(found[2], text[found.end() : end].strip("'\""))]
        position = end
    text = mask_addresses("".join([*pieces, text[position:]]))
    for pattern in _AFTER_A_NAME:
        text = pattern.sub(_masked_unless_label, text)
    return text


def _masked_unless_label(found: re.Match[str]) -> str:
    value = found[0].removeprefix(found[1])
    return found[0] if is_label(value) else found[1] + MASK


def is_label(text: str) -> bool:
    """Base64 may start with two slashes, but has no colon."""
    return ":" in text and bool(LABEL.fullmatch(text.strip("'\",")))


def mask_addresses(text: str) -> str:
    """The user, password and query of each URL."""
    for pattern in _IN_ADDRESSES:
        text = pattern.sub(rf"\1{MASK}", text)
    return _URL_QUERY.sub(lambda found: found[1] + re.sub(r"=[^&]+", f"={MASK}", found[2]), text)


def credentials_in(address: str) -> str:
    """What stands between the scheme and the host of a value that is one address, whatever characters it holds."""
    found = re.search(r"(?s)(?<!file)(?<!ssh)://(.*[^/])@", address)
    return found[1] if found else ""


def ends_in_scheme(value: str) -> bool:
    """As `Authorization=Bearer` does, which a shell has parted from its token."""
    return bool(_SCHEME.search(value))


def without_credentials(address: str) -> str:
    """Of a value that is known to be an address, with a scheme or without."""
    return mask_addresses(re.sub(r"^(\w+://)?.*@", rf"\1{MASK}@", address, flags=re.DOTALL))


def without_controls(text: str) -> str:
    return _CONTROL.sub(" ", text)


def printable(text: str) -> str:
    return without_controls(mask(text))


def _end_of_value(text: str, flag: re.Match[str]) -> int:
    if flag[1] and (closing := text.find(flag[1], flag.end())) >= 0:
        return closing
    word = _WORD.match(text, flag.end())
    if word and _SCHEME.search(word[0]):  # Bazel echoes `Authorization=Bearer abc` with no quotes.
        word = _WORD.match(text, word.end() + 1) or word
    return word.end() if word else flag.end()


def _mask_value(flag: str, value: str) -> str:
    name, equals, _ = value.partition("=")
    if flag.endswith("_env") and (not equals or HARMLESS_VARIABLE.fullmatch(name)):
        return value
    return f"{name}={MASK}" if equals and flag.endswith(("_env", "_header")) else MASK
