"""The buildozer that `bazel mod tidy` runs."""

load(":path.bzl", "PATH")

def _link(ctx):
    ctx.file("BUILD", 'exports_files(["buildozer.exe"])')
    ctx.symlink(PATH, "buildozer.exe")

_installed = repository_rule(implementation = _link)

def _extension(ctx):
    _installed(name = "buildozer_binary")
    return ctx.extension_metadata(reproducible = True)

buildozer_binary = module_extension(implementation = _extension)
