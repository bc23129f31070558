"""Stand-ins for the rules of rules_shell and rules_python, which use the system's interpreters."""

def _with_runfiles(ctx, **fields):
    runfiles = ctx.runfiles(files = ctx.files.srcs + ctx.files.data)
    for target in ctx.attr.deps + ctx.attr.data:
        runfiles = runfiles.merge(target[DefaultInfo].default_runfiles)
    return DefaultInfo(runfiles = runfiles, **fields)

def _library(ctx):
    return _with_runfiles(ctx, files = depset(ctx.files.srcs))

def _shell_program(ctx):
    program = ctx.actions.declare_file(ctx.label.name)
    ctx.actions.symlink(output = program, target_file = ctx.files.srcs[0], is_executable = True)
    return _with_runfiles(ctx, executable = program)

def _python_program(ctx):
    program = ctx.actions.declare_file(ctx.label.name)
    lines = [
        "#!/bin/sh",
        'root="${RUNFILES_DIR:-$0.runfiles}/%s"' % ctx.workspace_name,
        'PYTHONSAFEPATH=1 PYTHONPATH="$root" exec python3 "$root/%s" "$@"' % ctx.files.srcs[0].short_path,
    ]
    ctx.actions.write(program, "\n".join(lines), is_executable = True)
    return _with_runfiles(ctx, executable = program)

_ATTRIBUTES = {name: attr.label_list(allow_files = name != "deps") for name in ["srcs", "deps", "data"]}

py_binary = rule(_python_program, attrs = _ATTRIBUTES, executable = True)
py_library = rule(_library, attrs = _ATTRIBUTES)
py_test = rule(_python_program, attrs = _ATTRIBUTES, test = True)
sh_binary = rule(_shell_program, attrs = _ATTRIBUTES, executable = True)
sh_library = rule(_library, attrs = _ATTRIBUTES)
sh_test = rule(_shell_program, attrs = _ATTRIBUTES, test = True)
