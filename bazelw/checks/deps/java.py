"""Java's strict deps: a type that comes from a dependency of a dependency."""

from __future__ import annotations

import dataclasses
import re

from bazelw.bazel import query, relations
from bazelw.checks.deps import edges
from bazelw.checks.finding import Finding
from bazelw.checks.source import Build, Source
from bazelw.model.label import Label
from bazelw.model.suspicion import Suspicion
from bazelw.system.words import listing

_COMMAND = re.compile(r"buildozer 'add deps ([^']+)' (\S+)")
_MOST_DEPS = 50


def strict_deps(suspicion: Suspicion, source: Source) -> Finding | None:
    """The compiler's words only say which labels to ask Bazel about. A dep is added only if it is an indirect one."""
    failure, found = suspicion.failure, _COMMAND.search(suspicion.failure.text)
    user = Label.parse(found[2]) if found else None
    if not found or not user:
        return Finding()
    named = list(filter(None, (Label.parse(text, user.package) for text in found[1].split()[:_MOST_DEPS])))
    facts = {"rule": str(user), "code": listing(map(str, named))}
    if not user.repo.is_main:
        return Finding(facts=facts, advice=[f"Upgrade or patch {user.repo}, or let it have these deps."])
    quoted = [f'"{label}"' for label in named]
    advice = [f"Add {listing(quoted, 8)} to its deps."]
    if not isinstance(source, Build):
        return Finding(facts=facts, advice=advice)
    # The rule must be the one whose action failed.
    users = [
        rule
        for rule in query.rules(source.client, [user])
        if failure.location and (rule.location.path, rule.location.line) == (failure.path, failure.location.line)
    ]
    reached = relations.reached_from(source.client, user, named) if users else None
    owners = query.rules(source.client, reached) if reached else []
    owners = [owner for owner in owners if owner.label not in (user, *users[0].labels("deps"))]
    if not owners:
        return Finding(facts=facts, advice=advice)
    finding = edges.missing_edge(source, users[0], owners[:1], owners[1:])
    return dataclasses.replace(finding, facts=facts)
