"""Stand-ins for the C++ rules, which Bazel 9 leaves to rules_cc. Mnemonics and messages are those of the real ones.

Starlark cannot read --per_file_copt, so that flag does nothing here.
"""

load("@local_compiler//:path.bzl", "COMPILER")

CcInfo = provider(fields = ["headers", "include_roots", "objects", "linkopts"])

def _run_compiler(ctx, mnemonic, message, arguments, inputs, output):
    ctx.actions.run(
        executable = COMPILER,
        arguments = [arguments],
        inputs = inputs,
        outputs = [output],
        mnemonic = mnemonic,
        progress_message = message,
        use_default_shell_env = True,
    )

def _compile(ctx, source, headers, include_roots):
    options = ctx.fragments.cpp
    stem = source.basename.removesuffix("." + source.extension)
    output = ctx.actions.declare_file("_objs/{}/{}.pic.o".format(ctx.label.name, stem))
    arguments = ctx.actions.args()
    arguments.add("-fPIC")
    arguments.add_all(include_roots, before_each = "-iquote")
    arguments.add_all(options.copts)
    arguments.add_all(options.conlyopts if source.extension == "c" else options.cxxopts)
    arguments.add_all(ctx.attr.copts)
    arguments.add("-c", source)
    arguments.add("-o", output)
    inputs = depset([source], transitive = [headers])
    _run_compiler(ctx, "CppCompile", "Compiling " + _path_in_repository(source), arguments, inputs, output)
    return output

def _inherit(ctx, field, own):
    return depset(own, transitive = [getattr(dep[CcInfo], field) for dep in ctx.attr.deps], order = "preorder")

def _compile_all(ctx):
    private_headers = [file for file in ctx.files.srcs if file.extension in ["h", "hh", "hpp", "inc"]]
    headers = _inherit(ctx, "headers", ctx.files.hdrs + private_headers)
    root = ctx.label.workspace_root
    include_roots = _inherit(ctx, "include_roots", [root or ".", (ctx.bin_dir.path + "/" + root).rstrip("/")])
    objects = [_compile(ctx, file, headers, include_roots) for file in ctx.files.srcs if file not in private_headers]
    return CcInfo(
        headers = headers,
        include_roots = include_roots,
        objects = _inherit(ctx, "objects", objects),
        linkopts = _inherit(ctx, "linkopts", [tuple(ctx.attr.linkopts)]),
    )

def _library(ctx):
    compiled = _compile_all(ctx)
    return [compiled, DefaultInfo(files = compiled.objects)]

def _program(ctx):
    compiled = _compile_all(ctx)
    output = ctx.actions.declare_file(ctx.label.name)
    arguments = ctx.actions.args()
    arguments.use_param_file("@%s", use_always = True)
    arguments.add("-o", output)
    arguments.add_all(compiled.objects)
    for linkopts in compiled.linkopts.to_list():
        arguments.add_all(linkopts)
    arguments.add_all(ctx.fragments.cpp.linkopts + ["-lstdc++", "-lm"])
    _run_compiler(ctx, "CppLink", "Linking " + _path_in_repository(output), arguments, compiled.objects, output)
    return DefaultInfo(executable = output, runfiles = ctx.runfiles(files = ctx.files.data))

def _path_in_repository(file):
    return file.short_path.removeprefix("../{}/".format(file.owner.repo_name))

_ATTRIBUTES = {
    "copts": attr.string_list(),
    "data": attr.label_list(allow_files = True),
    "deps": attr.label_list(providers = [CcInfo]),
    "hdrs": attr.label_list(allow_files = True),
    "linkopts": attr.string_list(),
    "srcs": attr.label_list(allow_files = True),
}

cc_binary = rule(_program, attrs = _ATTRIBUTES, fragments = ["cpp"], executable = True)
cc_library = rule(_library, attrs = _ATTRIBUTES, fragments = ["cpp"])
cc_test = rule(_program, attrs = _ATTRIBUTES, fragments = ["cpp"], test = True)
