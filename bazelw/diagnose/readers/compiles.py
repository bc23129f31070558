"""Readers for what C and C++ compilers say."""

from __future__ import annotations

import re

from bazelw.diagnose.findings import Suspicion
from bazelw.diagnose.readers.case import Case, Facts

_NEWER_THAN_11 = {
    "14": r"make_unique|(?:enable_if|decay|conditional|remove_\w+|underlying_type)_t"
    r"|(?:make_)?(?:index|integer)_sequence",
    "17": r"any(?:_cast)?|optional|nullopt(?:_t)?|variant|monostate|string_view|filesystem|byte|void_t|is_\w+_v|clamp"
    r"|invoke(?:_result(?:_t)?)?|scoped_lock|shared_mutex|apply|conjunction|disjunction|in_place(?:_t)?|as_const",
    "20": r"span|ranges|bit_cast|jthread|source_location|remove_cvref(?:_t)?|strong_ordering|coroutine_handle"
    r"|starts_with|ends_with|contains",
}


def cxx_standard(suspicion: Suspicion, case: Case) -> Facts:
    if "standard" in suspicion.facts:
        named = suspicion.facts["standard"]
        return {"standard": {"0x": "11", "1y": "14", "1z": "17", "2a": "20", "2b": "23"}.get(named, named)}
    if suspicion.facts["name"] == "std":
        # A header like <any> is empty under an older standard. Only a probe can tell that from a missing #include.
        return None if case.exit_code is None else {"standard": "17"}
    standards = (one for one, names in _NEWER_THAN_11.items() if re.fullmatch(names, suspicion.facts["name"]))
    standard = next(standards, None)
    # gcc knows when it is only a header that is missing, and says so.
    lacks_header = (
        "is defined in header" in suspicion.failure.text and "only available from" not in suspicion.failure.text
    )
    return {"standard": standard} if standard and (case.exit_code is not None or not lacks_header) else None


_STANDARD_HEADERS = {
    "limits": "numeric_limits",
    "cstdint": r"u?int(?:8|16|32|64|ptr|max|_fast\d+|_least\d+)_t",
    "stdexcept": "runtime_error|logic_error|invalid_argument|out_of_range",
    "algorithm": "find|find_if|sort|any_of|all_of|copy_n|remove_if",
    "cstddef": "size_t|ptrdiff_t",
    "cstring": "memcpy|memset|strlen|strcmp",
    "memory": "unique_ptr|shared_ptr",
    "functional": "function",
    "utility": "exchange",
}


_OTHER_PEOPLES_CODE = re.compile(r"(?:^|/)(?:external|third_party)/")
_BUILT_FROM_SOURCE = re.compile(r"(?:^|/)(?:tensorflow|tsl|xla|mediapipe|absl|llvm)/")


def standard_header(suspicion: Suspicion, case: Case) -> Facts:
    """In the user's own file a missing #include is an ordinary bug."""
    failure, name = suspicion.failure, suspicion.facts.get("name", "")
    place = re.search(r"(\S+):\d+:", suspicion.evidence)
    is_dependency = failure.is_external or (place and _OTHER_PEOPLES_CODE.search(place[1]))
    # A pasted line may have lost its file, and a log may be of a project that its user only builds.
    if case.exit_code is None and (not place or _BUILT_FROM_SOURCE.search(place[1])):
        is_dependency = True
    headers = (header for header, names in _STANDARD_HEADERS.items() if re.fullmatch(names, name))
    header = suspicion.facts.get("header") or next(headers, None)
    return {"header": header} if header and is_dependency else None


def warning_in_dependency(suspicion: Suspicion, case: Case) -> Facts:
    """A pasted log rarely shows whose code it is, and there the advice says what to do in either case."""
    return {} if case.exit_code is None or suspicion.failure.is_external else None


def xnnpack_define(suspicion: Suspicion, case: Case) -> Facts:
    option = suspicion.facts["option"]
    return {
        "define": "xnn_enable_arm_i8mm"
        if "i8mm" in option
        else "xnn_enable_" + re.sub(r"^-mamx.*", "avx512amx", option).removeprefix("-m")
    }


def only_absolute_paths(suspicion: Suspicion, case: Case) -> Facts:
    listed = re.split(r"included by '[^']*':|non-builtin files", suspicion.failure.text, maxsplit=1)[1:]
    paths = re.findall(r"(?m)(?<=\s)'([^'\s]+)'(?=\.?$| ')", "".join(listed) or "\n".join(suspicion.failure.output))
    return {"header": paths[0]} if paths and all(re.match("/|[A-Z]:", path) for path in paths) else None
