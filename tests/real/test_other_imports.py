"""Missing imports in Go, Kotlin, Rust and TypeScript, with stand-ins for their rules."""

import difflib

from dev import lab
from tests.real.editing import edited, left_alone, without_spaces
from tests.real.stand_ins import FILES, package


def go_lacks(*paths):
    line = '\t/o/sandbox/linux-sandbox/1/execroot/_main/app/app.go: import of "{}"\n'
    return {f"{path}.out": "compilepkg: missing strict dependencies:\n" + line.format(path) for path in paths}


def go_app(*paths):
    return package("go_library", "app", srcs=["app.go"], importpath="example.com/shop/app", errors=go_lacks(*paths))


GO = FILES | {
    "go.mod": "module example.com/shop\n\nrequire (\n\tgithub.com/ink/pen/v2 v2.1.0\n)\n",
    "app/app.go": "package app\n",
    "clock/BUILD": package("go_library", "time", srcs=["clock.go"], importpath="example.com/shop/clock"),
    "clock/clock.go": "package clock\n",
}
GO_DEPS = """
def _module(ctx):
    ctx.file("go.mod", "module github.com/ink/pen/v2")
    ctx.file("nib/BUILD", ctx.attr.text)

module = repository_rule(_module, attrs = {"text": attr.string()})
go_deps = module_extension(lambda ctx: module(name = "com_github_ink_pen_v2", text = %r))
"""


def test_go_packages_of_the_workspace_and_of_a_module(real):
    nib = package("go_library", "nib", "@@", importpath="github.com/ink/pen/v2/nib")
    real.write(GO | {"app/BUILD": go_app("example.com/shop/clock", "github.com/ink/pen/v2/nib")})
    real.write(
        {"rules/go.bzl": GO_DEPS % nib, "MODULE.bazel": 'go_deps = use_extension("//rules:go.bzl", "go_deps")\n'}
    )
    changed = without_spaces(edited(real, "build //app"))
    assert 'deps=["//clock:time","@com_github_ink_pen_v2//nib"]' in changed["app/BUILD"]
    assert 'use_repo(go_deps,"com_github_ink_pen_v2")' in changed["MODULE.bazel"]

    real.write({"app/BUILD": go_app("github.com/ink/paper")})
    assert "go get github.com/ink/paper" in left_alone(real, "build //app")


def test_a_go_file_in_no_rule_and_a_stale_importpath(real):
    errors = {"two.go": "app/app.go:3:9: undefined: two\n"}
    real.write(GO | {"app/BUILD": package("go_library", "app", srcs=["app.go"], errors=errors)})
    real.write({"app/two.go": "package app\n\nfunc two() {}\n", "app/other.go": "package app\n\nfunc (T) two() {}\n"})
    assert 'srcs=["app.go","two.go"]' in without_spaces(edited(real, "build //app"))["app/BUILD"]

    real.write(
        {
            "app/BUILD": go_app("example.com/shop/clock").replace(
                "    errors", '    deps = ["//clock:time"],\n    errors'
            )
        }
    )
    real.write({"clock/BUILD": GO["clock/BUILD"].replace("shop/clock", "clock")})
    assert edited(real, "build //app", is_unsafe=True) == {"clock/BUILD": GO["clock/BUILD"]}


GAZELLE = """
def _impl(ctx):
    script = ctx.actions.declare_file("gazelle.sh")
    text = '#!/bin/sh\\ncase "$*" in *-mode=diff*) cat $BUILD_WORKSPACE_DIRECTORY/diff;; esac; exit 1'
    ctx.actions.write(script, text, is_executable = True)
    return [DefaultInfo(executable = script)]

gazelle = rule(_impl, executable = True)
"""


def diff(path, old, new):
    lines = old.splitlines(keepends=True), new.splitlines(keepends=True)
    return "".join(difflib.unified_diff(*lines, path if old else "/dev/null", path, "1970-01-01", "1970-01-01"))


def test_of_what_gazelle_would_do_only_what_concerns_the_failure_is_kept(real):
    app, retry = go_app("example.com/shop/retry"), package("go_library", "retry", importpath="example.com/shop/retry")
    with_dep = app.replace("    errors", '    deps = ["//retry"],\n    errors')
    tidied = with_dep.replace('"//visibility:public"', '"//visibility:private"') + 'filegroup(name = "more")\n'
    real.write(GO | {"app/BUILD": app, "retry/retry.go": "package retry\n", "rules/gazelle.bzl": GAZELLE})
    real.write({"BUILD": 'load("//rules:gazelle.bzl", "gazelle")\n\ngazelle(name = "gazelle")\n'})
    real.write({"diff": diff("app/BUILD", app, tidied) + diff("retry/BUILD", "", retry) + diff("old/BUILD", "", "#\n")})
    assert "retry/retry.go is in no rule" in real.explains("build", "//app").said
    assert not [call for call in real.calls() if call.startswith("run")]
    changed = edited(real, "build //app")
    assert (changed.pop("retry/BUILD"), list(changed)) == (retry, ["app/BUILD"])
    assert sorted(changed["app/BUILD"].splitlines()) == sorted(with_dep.splitlines())


def test_gazelles_other_deps_are_left_out(real):
    app = go_app("example.com/shop/clock")
    real.write(GO | {"app/BUILD": app, "rules/gazelle.bzl": GAZELLE, "other/BUILD": package("go_library", "other")})
    real.write({"BUILD": 'load("//rules:gazelle.bzl", "gazelle")\n\ngazelle(name = "gazelle")\n'})
    both = app.replace("    errors", '    deps = ["//clock:time", "//other"],\n    errors')
    real.write({"diff": diff("app/BUILD", app, both)})
    assert 'deps = ["//clock:time"],' in edited(real, "build //app")["app/BUILD"]


def test_kotlin(real):
    errors = {
        "Vat.java": "app/Cart.kt:3:13: error: unresolved reference 'tax'.\n",
        "Text.kt": "app/Cart.kt:4:13: error: unresolved reference 'util'.\n",
        "Coupon.kt": "app/Cart.kt:6:31: error: unresolved reference 'Coupon'.\n",
    }
    real.write(
        FILES
        | {
            "app/BUILD": package("kt_jvm_library", "app", srcs=["Cart.kt"], errors=errors),
            "app/Cart.kt": "package shop.app\n\nimport shop.tax.Vat\nimport shop.util.pad\n\nclass C(val c: Coupon)\n",
            "app/Coupon.kt": "package shop.app\n\nclass Coupon\n",
            "tax/BUILD": package("kt_jvm_library", "tax", srcs=["Vat.java"]),
            "tax/Vat.java": "package shop.tax;\n\npublic class Vat {}\n",
            "util/BUILD": package("kt_jvm_library", "util", srcs=["Text.kt"]),
            "util/Text.kt": "package shop.util\n\nfun String.pad() = this\n",
        }
    )
    assert "--unsafe-fixes" in left_alone(real, "build //app")
    changed = without_spaces(edited(real, "build //app", is_unsafe=True))["app/BUILD"]
    assert ('srcs=["Cart.kt","Coupon.kt"]' in changed, 'deps=["//tax","//util"]' in changed) == (True, True)


def test_rust(real):
    unresolved = "error[E0432]: unresolved import `{}`\n --> app/lib.rs:2:5\n"
    module = "error[E0583]: file not found for module `rates`\n  = help: to create the module `rates`, create file "
    errors = {name: unresolved.format(name.replace("-", "_")) for name in ("money-lib", "derive_it", "serde-json")}
    errors["rates.rs"] = module + '"app/rates.rs" or "app/rates/mod.rs"\n'
    hub = {"MODULE.bazel": 'module(name = "crates")', "alias_rules.bzl": "", "serde-json.rs": ""}
    hub["BUILD"] = 'alias(name = "serde-json", actual = "serde-json.rs", visibility = ["//visibility:public"])'
    lab.write_files(
        real.root.parent / "crates", hub | {"log.rs": "", "BUILD": hub["BUILD"] + '\nexports_files(["log.rs"])'}
    )
    real.write(
        FILES
        | {
            "MODULE.bazel": 'bazel_dep(name = "crates")\n'
            'local_path_override(module_name = "crates", path = "../crates")',
            "app/BUILD": package("rust_library", "app", srcs=["lib.rs"], deps=["@crates//:log.rs"], errors=errors),
            "app/lib.rs": "",
            "app/rates.rs": "",
            "money/BUILD": package("rust_library", "money-lib"),
            "macros/BUILD": package("rust_proc_macro", "derive_it"),
        }
    )
    changed = without_spaces(edited(real, "build //app", is_unsafe=True))["app/BUILD"]
    assert 'srcs=["lib.rs","rates.rs"]' in changed
    assert 'deps=["//money:money-lib","@crates//:log.rs","@crates//:serde-json"]' in changed
    assert 'proc_macro_deps=["//macros:derive_it"]' in changed


def test_typescript(real):
    missing = "app/main.ts(1,17): error TS2307: Cannot find module '{}' or its corresponding type declarations.\n"
    untyped = "app/main.ts(3,15): error TS7016: Could not find a declaration file for module 'left'.\n"
    errors = {
        "money.ts": missing.format("../lib/money.js"),
        "@ink/pen": missing.format("@ink/pen/nib"),
        "@types": untyped,
    }
    links = [package("ts_project", f"node_modules/{name}") for name in ("@ink/pen", "@types/left")]
    real.write(
        FILES
        | {
            "package.json": '{"dependencies": {"@ink/pen": "1"}, "devDependencies": {"@types/left": "1"}}',
            "BUILD": links[0] + links[1].partition("\n")[2],
            "app/BUILD": package("ts_project", "app", srcs=["main.ts"], errors=errors),
            "app/main.ts": "",
            "lib/BUILD": package("ts_project", "lib", srcs=["money.ts"]),
            "lib/money.ts": "",
        }
    )
    changed = without_spaces(edited(real, "build //app", is_unsafe=True))["app/BUILD"]
    assert 'deps=["//:node_modules/@ink/pen","//:node_modules/@types/left","//lib"]' in changed

    real.write({"app/BUILD": package("ts_project", "app", srcs=["main.ts"], errors={"zod": missing.format("zod")})})
    assert "add it to package.json, and lock it: pnpm install" in left_alone(real, "build //app")
