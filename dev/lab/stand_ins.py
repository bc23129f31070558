"""What Bazel would download by default, as small local repositories. Each installer returns lines for an rc file."""

import platform
import re
from pathlib import Path

from dev.lab import tools
from dev.lab.files import LAB, read_files, write_files
from dev.lab.registry import Registry

MODULES = Path(__file__).parent / "modules"
PUBLIC = 'package(default_visibility = ["//visibility:public"])\n'
SKYLIB = {"bzl_library.bzl": "def bzl_library(name, **kw):\n    native.filegroup(name = name)\n"}
CC_RULES = ("cc_binary", "cc_library", "cc_test")
NATIVE_RULES = {
    "rules_cc/cc": (*CC_RULES, "cc_import", "cc_toolchain", "cc_toolchain_suite"),
    "rules_java/java": ("java_binary", "java_library", "java_import", "java_test", "java_runtime", "java_toolchain"),
    "rules_python/python": ("py_binary", "py_library", "py_test", "py_runtime"),
}
# Under --enable_workspace, Bazel 8 calls these after the user's WORKSPACE: module, file, macro.
WORKSPACE_SUFFIX = (
    ("bazel_features", "deps.bzl", "bazel_features_deps"),
    ("protobuf", "protobuf_deps.bzl", "protobuf_deps"),
    ("rules_cc", "cc/private/toolchain/cc_configure.bzl", "cc_configure"),
    ("rules_java", "java/repositories.bzl", "rules_java_toolchains"),
    ("rules_java", "java/rules_java_deps.bzl", "rules_java_dependencies"),
    ("rules_python", "python/repositories.bzl", "py_repositories"),
)


def registry(major):
    return Registry(LAB / f"registry-{major}")


def install_repositories(major):
    """For WORKSPACE, up to Bazel 7."""
    coverage_tools = ("coverage_report_generator", "lcov_merger")
    stubs = _under("bazel_skylib", SKYLIB) | {
        "remote_coverage_tools/true.sh": "#!/bin/sh\n",
        "remote_coverage_tools/BUILD": PUBLIC
        + "".join(f'sh_binary(name = "{name}", srcs = ["true.sh"])\n' for name in coverage_tools),
    }
    for folder, rules in NATIVE_RULES.items():
        stubs |= _under(folder, {"BUILD": "", "defs.bzl": _forward_to_native(rules)})
    repositories = sorted({name.split("/")[0] for name in stubs})
    roots = {f"{name}/{file}": "" for name in repositories for file in ("WORKSPACE", "BUILD")}
    write_files(LAB / "stubs", roots | stubs)

    flags = [f"--override_repository={name}={LAB}/stubs/{name}" for name in repositories]
    if major >= 4:
        flags.append("--experimental_repository_disable_download")
    rc = [f"{command} {flag}" for command in ("build", "query", "fetch", "sync") for flag in flags]
    if major == 0:
        rc.append(f"build --override_repository=remote_java_tools={LAB}/stubs/remote_coverage_tools")
        rc.append("build --coverage_report_generator=@remote_java_tools//:coverage_report_generator")
    if major == 7:
        rc.append("common --noenable_bzlmod")
    return rc


def install_modules(major, install_base):
    """For bzlmod: each module that Bazel's built-in one asks for, in that version, and bazel_skylib."""
    contents = {
        "bazel_skylib": SKYLIB,
        "buildozer": read_files(MODULES / "buildozer") | {"path.bzl": f'PATH = "{tools.install_buildozer()}"\n'},
        "platforms": _platforms(install_base),
        "rules_cc": _rules_cc(major),
        "rules_python": _script_rules("python", ("py_binary", "py_library", "py_test")),
        "rules_shell": _script_rules("shell", ("sh_binary", "sh_library", "sh_test")),
    }
    if major == 8:
        _add_workspace_suffix(contents)
    built_in = (install_base / "embedded_tools/MODULE.bazel").read_text()
    wanted = re.findall(r'(?m)^bazel_dep\(name = "([^"]+)", version = "([^"]+)"', built_in)
    # Bazel 8's local_config_platform asks for the older platforms.
    for name, version in [("platforms", "0.0.7"), ("bazel_skylib", "1.7.1"), *wanted]:
        registry(major).publish(name, version, contents.get(name))

    rc = [f"common {registry(major).flag} --repository_disable_download"]
    if major == 8:
        # The default also names the Java, proto and Android rules, which have no stand-in.
        rc.append("common --incompatible_autoload_externally=+py_binary,+py_library,+py_test,@rules_shell")
        for name in sorted({name for name, _, _ in WORKSPACE_SUFFIX}):
            repository = "com_google_protobuf" if name == "protobuf" else name
            rc.append(f"common --override_repository={repository}={registry(major).source(name, dict(wanted)[name])}")
    return rc


def _add_workspace_suffix(contents):
    for name, path, macro in WORKSPACE_SUFFIX:
        files = contents.setdefault(name, {})
        files[path] = f"def {macro}():\n    pass\n"
        files.setdefault(str(Path(path).with_name("BUILD")), "")
    contents["rules_cc"] |= _under("cc/toolchains", {"BUILD": "", "toolchain_config_utils.bzl": "MSVC_ENVVARS = []"})
    contents["rules_python"]["python/BUILD"] = PUBLIC + (
        'toolchain_type(name = "unused")\n'
        'toolchain(name = "autodetecting_toolchain", toolchain = ":BUILD", toolchain_type = ":unused")\n'
    )


def _platforms(install_base):
    files = read_files(MODULES / "platforms")
    for folder in ("cpu", "os"):
        shipped = (install_base / "platforms" / folder / "BUILD").read_text()
        files[f"{folder}/BUILD"] = re.sub(r".*default_applicable_licenses.*", "", shipped)
    host = ["@platforms//cpu:" + platform.machine(), "@platforms//os:linux"]
    return files | {"host/constraints.bzl": f"HOST_CONSTRAINTS = {host}\n"}


def _rules_cc(major):
    files = read_files(MODULES / "rules_cc") | read_files(MODULES / f"rules_cc_{major}")
    if major == 8:
        rules = (*CC_RULES, "cc_import")
        return files | _exports("cc", rules) | {"cc/rules.bzl": _forward_to_native(rules)}
    return files | _exports("cc", CC_RULES) | {"cc/BUILD": ""}


def _script_rules(folder, rules):
    return _under(folder, {"BUILD": "", **read_files(MODULES / "scripts")}) | _exports(folder, rules)


def _exports(folder, rules):
    """As in the real rule sets, each rule of rules.bzl is in a file of its name, and in defs.bzl."""

    def exporting(names):
        aliases = "".join(f', _{name} = "{name}"' for name in names)
        return f'load(":rules.bzl"{aliases})\n' + "".join(f"{name} = _{name}\n" for name in names)

    return _under(folder, {"defs.bzl": exporting(rules)} | {f"{rule}.bzl": exporting([rule]) for rule in rules})


def _forward_to_native(rules):
    return "".join(f"def {rule}(**kw):\n    native.{rule}(**kw)\n\n" for rule in rules)


def _under(folder, files):
    return {f"{folder}/{name}": text for name, text in files.items()}
