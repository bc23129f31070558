"""Finds the compiler, which is gcc unless $CC names another."""

def _find(ctx):
    name = ctx.getenv("CC") or "gcc"
    path = name if "/" in name else ctx.which(name)
    if not path:
        fail("Cannot find gcc or CC (%s)" % name)
    ctx.file("BUILD")
    ctx.file("path.bzl", 'COMPILER = "%s"\n' % path)

compiler = repository_rule(implementation = _find, configure = True)
