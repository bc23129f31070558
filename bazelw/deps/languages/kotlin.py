"""Kotlin: the references that kotlinc cannot resolve. Classes and artifacts are found as Java's are."""

from __future__ import annotations

import re

from bazelw.deps import jvm
from bazelw.deps.language import Evidence, Need
from bazelw.deps.languages import java
from bazelw.model.failure import Failure
from bazelw.probes.build import Build

IS_TRIED_WITH_REAL_RULES = False
files, providers, third_party = jvm.files, jvm.providers, java.third_party

_UNRESOLVED = re.compile(r"(\S+\.kt):(\d+):\d+: error: unresolved reference:? '?(\w+)")


def needs(build: Build, failure: Failure) -> list[Need]:
    found = []
    for file, line, word in (error.groups() for error in filter(None, map(_UNRESOLVED.match, failure.output))):
        imports = jvm.read(build, file).imports
        if name := imports.get(int(line)):
            found.append(Need(jvm.outermost(name), file))
        elif not any(name.endswith(f".{word}") for name in imports.values()):
            found.append(Need(word, file, Evidence.LACKING))
    return [need for need in found if not jvm.is_of_the_platform(need.name)]
