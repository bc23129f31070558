"""Makes small workspaces with faults, and with decoys that tempt a wrong edit."""

import random
from dataclasses import dataclass, field

MAIN = "int main(void) { return 0; }\n"
PUBLIC = 'visibility = ["//visibility:public"]'
PROVIDERS = {
    "public": PUBLIC,
    "private": "",
    "testonly": f"{PUBLIC}, testonly = True",
    "incompatible": f'{PUBLIC}, target_compatible_with = ["@platforms//os:windows"]',
}


@dataclass
class Project:
    """`curable` build once their edit is made. `tests` must all be there if their package loads."""

    files: dict = field(default_factory=dict)
    links: dict = field(default_factory=dict)
    curable: set = field(default_factory=set)
    tests: set = field(default_factory=set)
    fakes: set = field(default_factory=set)

    def rule(self, package, kind, name, *attributes):
        text = f'{kind}(\n    name = "{name}",\n' + "".join(f"    {each},\n" for each in attributes if each) + ")\n\n"
        self.files[f"{package}/BUILD"] = self.files.get(f"{package}/BUILD", "") + text

    def program(self, package, kind, name, source, *attributes):
        self.files[f"{package}/{name}.c"] = source
        self.rule(package, kind, name, f'srcs = ["{name}.c"]', *attributes)

    def library(self, package, function, attributes):
        self.files[f"{package}/lib.h"] = f"int {function}(void);\n"
        self.program(
            package, "cc_library", "lib", f"int {function}(void) {{ return 0; }}\n", 'hdrs = ["lib.h"]', attributes
        )


def missing_dep(project, name, chance):
    kind, provider = chance.choice(["cc_binary", "cc_test"]), chance.choice([*PROVIDERS, "public"])
    project.library(f"{name}_lib", name, PROVIDERS[provider])
    declaration = chance.choice([f'#include "{name}_lib/lib.h"', f"int {name}(void);"])
    has_fake = chance.random() < 0.4
    if has_fake:
        project.library(f"{name}_fake", name, PROVIDERS[chance.choice(["public", "private"])])
        project.fakes.add(f"//{name}_fake")
    # Several share one BUILD file, so that their edits must be told apart.
    package = chance.choice([name, "apps"])
    project.program(package, kind, name, f"{declaration}\nint main(void) {{ return {name}(); }}\n")
    is_usable = provider in ("public", "private") or (provider, kind) == ("testonly", "cc_test")
    if is_usable and not (has_fake and "include" not in declaration):
        project.curable.add(f"//{package}:{name}")


def header_lacks_dep(project, name, chance):
    """The edit goes to a library that builds, and that others use."""
    provider = chance.choice(list(PROVIDERS))
    project.library(f"{name}_lib", name, PROVIDERS[provider])
    project.files[f"{name}_api/api.h"] = f'#include "{name}_lib/lib.h"\n'
    project.rule(f"{name}_api", "cc_library", "api", 'hdrs = ["api.h"]', PUBLIC)
    deps = f'deps = ["//{name}_api:api"]'
    project.program(name, "cc_binary", name, f'#include "{name}_api/api.h"\n{MAIN}', deps)
    project.program(f"{name}_user", "cc_test", "check", MAIN, deps)
    if provider in ("public", "private"):
        project.curable.add(f"//{name}:{name}")


def misspelt_glob(project, name, chance):
    pattern = chance.choice(["integrations/*.c", "Integration/*.c", "integration/*.cc", "intgeration/*.c", "docs/*.md"])
    project.files |= {f"{name}/unit.c": MAIN, f"{name}/integration/whole.c": MAIN}
    tests = 'cc_test(name = each.replace("/", "_")[:-2], srcs = [each]) for each in'
    project.files[f"{name}/BUILD"] = f'[{tests} glob(["*.c", "{pattern}"])]\n'
    project.tests |= {f"//{name}:unit", *([] if "docs" in pattern else [f"//{name}:integration_whole"])}
    project.curable.add(f"//{name}:unit")


def shared_build_file(project, name, chance):
    faulty = chance.choice([name, f"{name}_twin"])
    project.files[f"{name}/BUILD"] = (
        '[cc_library(name = "own", hdrs = [each]) for each in glob(["own.h"], allow_empty = True)]\n\n'
    )
    project.program(name, "cc_test", "check", MAIN)
    project.files |= {f"{name}_twin/check.c": MAIN, f"{faulty}/own.h": ""}
    project.files[f"{faulty}/check.c"] = f'#include "own.h"\n{MAIN}'
    project.links[f"{name}_twin/BUILD"] = f"../{name}/BUILD"


def mistyped_label(project, name, chance):
    provider = chance.choice(["public", "incompatible"])
    project.rule(name, "cc_library", "money", PROVIDERS[provider])
    project.program(name, "cc_test", name, MAIN, 'deps = [":moeny"]')
    if provider == "public":
        project.curable.add(f"//{name}:{name}")


def missing_data(project, name, chance):
    project.files |= {
        f"{name}/run.sh": f"#!/bin/sh\ncat {name}/a.csv && {chance.choice(['true', 'false'])}",
        f"{name}/a.csv": "",
    }
    project.rule(name, "sh_test", name, 'srcs = ["run.sh"]')


def own_bug(project, name, chance):
    project.program(name, "cc_test", name, chance.choice(["int main(void) { return 1; }\n", "not C\n", MAIN]))


FAULTS = [*[missing_dep] * 4, header_lacks_dep, misspelt_glob, shared_build_file, mistyped_label, missing_data, own_bug]


def project_and_command(seed):
    chance, project = random.Random(seed), Project()
    project.program("sound", "cc_test", "sound", MAIN)
    names = [f"part{letter}" for letter in "abcde"[: chance.randint(2, 5)]]
    for name in names:
        chance.choice(FAULTS)(project, name, chance)
    # A part of the tree, so that an edit may reach what the command does not.
    some = [
        f"//{path[:-6]}:all"
        for path in project.files
        if path[:-6] in ("apps", "sound", *names) and path[-5:] == "BUILD"
    ]
    return project, [
        chance.choice(["build", "test"]),
        *chance.choice([[], ["-k"], ["-k"]]),
        *chance.choice([["//..."], some]),
    ]
