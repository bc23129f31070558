"""A Bazel 7.7.1 whose own Java, proto and Python rules build without a network.

JavaBuilder, with its strict deps, and the JUnit runner are compiled from Debian 12's sources of Bazel 4.2.3. The JDK,
ijar, singlejar and protoc come from conda-forge. There is no Turbine, and no rule that generates code from a proto.
"""

import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from dev.lab import releases, tools
from dev.lab.files import LAB, write_files

LANGUAGES = "7.7.1-languages"
_BASE = "7.7.1"
_OWN = LAB / "languages"
JDK = _OWN / "jdk/lib/jvm"
_DEBIAN_PACKAGES = (
    "bazel-bootstrap-data bazel-bootstrap-source junit4 libhamcrest-java libatinject-jsr330-api-java libjacoco-java "
    "libgoogle-auto-common-java protobuf-compiler libprotoc32 libprotobuf32"
)
_FROM_THE_SERVER = re.compile(r"com/google/(?:common|protobuf|devtools/build/lib/(?:view/proto|worker))/")
_OF_JAVAC = ("api", "code", "comp", "file", "main", "resources", "tree", "util")
_WELL_KNOWN = ("any", "descriptor", "duration", "empty", "field_mask", "struct", "timestamp", "wrappers")

_JAVA_TOOLS = f"""\
load("@bazel_tools//tools/jdk:default_java_toolchain.bzl", "default_java_toolchain")

package(default_visibility = ["//visibility:public"])

filegroup(name = "Runner", srcs = ["Runner_deploy.jar"])

java_runtime(name = "jdk", java_home = "{JDK}", version = 17)

[
    toolchain(name = kind, toolchain = ":jdk", toolchain_type = "@bazel_tools//tools/jdk:%s_toolchain_type" % kind)
    for kind in ["runtime", "bootstrap_runtime"]
]

default_java_toolchain(
    name = "compiler",
    bootclasspath = [],
    forcibly_disable_header_compilation = True,
    genclass = ["JavaBuilder_deploy.jar"],
    header_compiler = [],
    header_compiler_direct = [],
    ijar = ["ijar.sh"],
    jacocorunner = None,
    java_runtime = ":jdk",
    javabuilder = ["JavaBuilder_deploy.jar"],
    singlejar = ["singlejar.sh"],
    source_version = "17",
    target_version = "17",
    toolchain_definition = False,
)

toolchain(name = "java", toolchain = ":compiler", toolchain_type = "@bazel_tools//tools/jdk:toolchain_type")
"""
_PROTOBUF = f"""\
package(default_visibility = ["//visibility:public"])

sh_binary(name = "protoc", srcs = ["protoc.sh"])

[proto_library(name = name + "_proto", srcs = ["google/protobuf/%s.proto" % name]) for name in {list(_WELL_KNOWN)}]
"""


def install_languages():
    releases.install_bazel(_BASE)
    tools.from_conda_forge(_OWN / "jdk", "openjdk 17.*")
    if not (_OWN / "java_tools/Runner_deploy.jar").exists():
        print(f"compiling Bazel's Java tools into {_OWN}", file=sys.stderr)
        with tempfile.TemporaryDirectory() as folder:
            _compile_java_tools(Path(folder))
    _add_programs(LAB / _BASE)
    rc = [
        f"import {LAB}/rc/{_BASE}",
        f"common --override_repository=remote_java_tools={_OWN}/java_tools",
        f"common --override_repository=com_google_protobuf={_OWN}/protobuf",
        "build --extra_toolchains=@remote_java_tools//:all --sandbox_add_mount_pair=/tmp",
    ]
    texts = {f"rc/{LANGUAGES}": "\n".join([*rc, ""])}
    for default_jvm in (False, True):
        plain = releases.launcher(_BASE, default_jvm).read_text()
        texts[releases.launcher(LANGUAGES, default_jvm)] = re.sub(rf"/(out|rc)/{_BASE}", rf"/\1/{LANGUAGES}", plain)
    write_files(LAB, texts)
    return releases.launcher(LANGUAGES)


def _add_programs(conda):
    """They are copies, since beside its own headers protoc would find the well-known types without a dep."""
    (_OWN / "bin").mkdir(exist_ok=True)
    if not (_OWN / "lib").exists():
        (_OWN / "lib").symlink_to(conda / "lib")
    texts = {"java_tools/BUILD": _JAVA_TOOLS, "protobuf/BUILD": _PROTOBUF}
    for repository, program in (("java_tools", "ijar"), ("java_tools", "singlejar"), ("protobuf", "protoc")):
        if not (_OWN / "bin" / program).exists():
            shutil.copy(conda / "bin" / program, _OWN / "bin")
        texts[f"{repository}/WORKSPACE"] = ""
        texts[f"{repository}/{program}.sh"] = f'#!/bin/sh\nexec {_OWN}/bin/{program} "$@"\n'
    for path in (f"google/protobuf/{name}.proto" for name in _WELL_KNOWN):
        texts[f"protobuf/{path}"] = (conda / "include" / path).read_bytes()
    write_files(_OWN, texts)


def _compile_java_tools(debian):
    """Debian's packages are unpacked and not installed, since they would bring another Bazel."""
    download = ["apt-get", "-qq", "-o", "APT::Sandbox::User=root", "download", *_DEBIAN_PACKAGES.split()]
    if subprocess.run(download, cwd=debian, check=False).returncode:  # A fresh image has no lists of packages.
        subprocess.run([*([] if os.geteuid() == 0 else ["sudo"]), "apt-get", "-qq", "update"], check=True)
        subprocess.run(download, cwd=debian, check=True)
    for package in debian.glob("*.deb"):
        subprocess.run(["dpkg", "-x", package, debian], check=True)
    source, jars = debian / "usr/src/bazel-bootstrap/src", debian / "usr/share/java"
    builder, generated = source / "java_tools/buildjar/java", debian / "generated"
    generated.mkdir()
    protoc = [debian / "usr/bin/protoc", f"-I{source}/main/protobuf", f"--java_out={generated}"]
    env = os.environ | {"LD_LIBRARY_PATH": f"{debian}/usr/lib/{platform.machine()}-linux-gnu"}
    subprocess.run([*protoc, "java_compilation.proto"], env=env, check=True)
    main = builder / "com/google/devtools/build/buildjar/BazelJavaBuilder.java"
    main.write_text(re.sub(r"import .*ErrorPronePlugin;|new ErrorPronePlugin\(\)", "", main.read_text()))
    _compile_jar(debian, "JavaBuilder", main, [builder, generated], [jars / "org.jacoco.core.jar"])
    runner = source / "java_tools/junitrunner/java"
    libraries = [jars / f"{name}.jar" for name in ("junit4", "hamcrest", "atinject-jsr330-api")]
    _compile_jar(debian, "Runner", runner / "com/google/testing/junit/runner/BazelTestRunner.java", [runner], libraries)


def _compile_jar(debian, name, main, sources, libraries):
    """The jar has the main class, whatever that needs of the sources, and all of the libraries."""
    classes, server = debian / name, debian / "usr/share/bazel/A-server.jar"
    for jar in (server, *libraries):
        with zipfile.ZipFile(jar) as archive:
            names = [each for each in archive.namelist() if not each.startswith("META-INF")]
            archive.extractall(classes, filter(_FROM_THE_SERVER.match, names) if jar == server else names)
    own = (path for path in sources[0].rglob("*.java") if "turbine" not in str(path))
    annotated = [path for path in own if re.search(r"(?m)^ *@AutoValue", path.read_text())]
    options = [
        *("-XDignore.symbol.file", "-XDsuppressNotes", "-Xlint:-removal", "-implicit:class", "-d", classes),
        *("-cp", f"{classes}:{server}:{debian}/usr/share/java/auto-common.jar"),
        *("-sourcepath", ":".join(map(str, sources))),
        *("-processor", "com.google.auto.value.processor.AutoValueProcessor"),
        *(f"--add-exports=jdk.compiler/com.sun.tools.javac.{package}=ALL-UNNAMED" for package in _OF_JAVAC),
    ]
    subprocess.run([JDK / "bin/javac", *options, main, *annotated], check=True)
    main_class = ".".join(main.relative_to(sources[0]).with_suffix("").parts)
    (_OWN / "java_tools").mkdir(parents=True, exist_ok=True)
    jar = ["--create", f"--file={_OWN}/java_tools/{name}_deploy.jar", f"--main-class={main_class}", "-C", classes, "."]
    subprocess.run([JDK / "bin/jar", *jar], check=True)
