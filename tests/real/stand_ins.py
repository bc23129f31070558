"""Rules for the languages whose real rule sets the lab lacks.

Each has the real one's attributes. Its action fails with a message that the real tool printed, until a file that has a
certain name is among its sources or those of its deps.
"""

import json

_RULES = """
def _impl(ctx):
    output = ctx.actions.declare_file((ctx.attr.importpath or ctx.label.name) + ".out")
    given = ctx.files.srcs + ctx.files.deps + ctx.files.embed + ctx.files.proc_macro_deps
    paths = " ".join([file.path for file in given])
    errors = "".join([message for wanted, message in ctx.attr.errors.items() if wanted not in paths])
    command = 'printf %s "$1" >&2; [ -z "$1" ] && touch "$2"'
    ctx.actions.run_shell(outputs = [output], command = command, arguments = [errors, output.path], mnemonic = "Tool")
    return [DefaultInfo(files = depset([output] + ctx.files.srcs))]

_ATTRIBUTES = {name: attr.label_list(allow_files = True) for name in ["srcs", "deps", "embed", "proc_macro_deps"]}
_ATTRIBUTES.update(importpath = attr.string(), crate_name = attr.string(), errors = attr.string_dict())
"""
_KINDS = ("go_library", "kt_jvm_library", "rust_library", "rust_proc_macro", "ts_project")
_DEFINITIONS = "".join(f"{kind} = rule(_impl, attrs = _ATTRIBUTES)\n" for kind in _KINDS)
FILES = {"rules/BUILD": "", "rules/defs.bzl": _RULES + _DEFINITIONS}


def package(kind, name, repository="", **attributes):
    """The text of a BUILD file with one public rule."""
    values = {"name": name, "visibility": ["//visibility:public"], **attributes}
    listed = "".join(f"    {key} = {json.dumps(value)},\n" for key, value in values.items())
    return f'load("{repository}//rules:defs.bzl", "{kind}")\n\n{kind}(\n{listed})\n'
