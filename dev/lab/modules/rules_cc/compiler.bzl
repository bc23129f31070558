"""Finds the compiler, which is gcc unless $CC names another, and its own include folders."""

def _find(ctx):
    name = ctx.getenv("CC") or "gcc"
    path = name if "/" in name else ctx.which(name)
    if not path:
        fail("Cannot find gcc or CC (%s)" % name)
    search = ctx.execute([path, "-E", "-v", "-xc++", "/dev/null"]).stderr.partition("<...> search starts here:")[2]
    folders = [line.strip() for line in search.splitlines() if line.startswith(" /")]
    ctx.file("BUILD")
    ctx.file("path.bzl", 'COMPILER = "%s"\nINCLUDE_FOLDERS = %r\n' % (path, folders))

compiler = repository_rule(implementation = _find, configure = True)
