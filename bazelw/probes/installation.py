"""Facts about what is installed and configured: Bazel itself, the workspace's set-up, the compiler, trust."""

from __future__ import annotations

import os
import re
import shutil

from bazelw.bazel.locate import Search
from bazelw.diagnose.findings import Finding, Fix, Suspicion
from bazelw.probes import output_base, tree
from bazelw.probes.scene import Scene
from bazelw.system import files
from bazelw.system.words import listing

_TRUST_STORES = ("/etc/ssl/certs/java/cacerts", "/etc/pki/java/cacerts", "/etc/pki/ca-trust/extracted/java/cacerts")


def versions(scene: Scene) -> list[str]:
    pin = scene.bazel.pin
    running = f"{scene.bazel.path} is Bazel {scene.release}" if scene.release else f"the launcher is {scene.bazel.path}"
    if not pin:
        return [f"{running}, and the project pins no version"]
    if scene.release and not pin.rejects(scene.release):
        return [f"{running}, as pinned" if pin.accepts(scene.release) else f"{running}, and the pin is {pin}"]
    installed = listing((one.version for one in Search(scene.bazel.root, []).installed() if one.version), 8)
    return [f"{running}, but {scene.shown(pin.source)} asks for {pin.label}; also installed: {installed or 'none'}"]


def pinned_version(scene: Scene, suspicion: Suspicion) -> Finding | None:
    return Finding(versions(scene))


def unmet_pin(scene: Scene, suspicion: Suspicion) -> Finding | None:
    """For errors that are ordinary mistakes, unless another Bazel than the pinned one is running."""
    pin = scene.bazel.pin
    return Finding(versions(scene)) if pin and pin.rejects(scene.release) else None


def workspace_nearby(scene: Scene, suspicion: Suspicion) -> Finding | None:
    if scene.bazel.root:
        return Finding([f"{scene.root} has a marker file that Bazel {scene.release} is too old to know"])
    below = sorted(tree.walk(scene.root).workspaces, key=lambda path: (path.count("/"), path))
    folders = [scene.shown(path) for path in below[:5]]
    return Finding(
        advice=["There is a workspace further down:", *(f"$ cd {one}" for one in folders)] if folders else []
    )


def configure_not_run(scene: Scene, suspicion: Suspicion) -> Finding | None:
    script = next((name for name in ("configure", "configure.py") if os.path.isfile(f"{scene.root}/{name}")), None)
    awaited = [path for path in scene.rc.paths if "configure" in os.path.basename(path)]
    awaited = awaited or [f"{scene.root}/.tf_configure.bazelrc"] * os.path.isfile(f"{scene.root}/configure.py")
    if not script or not awaited or any(map(os.path.exists, awaited)):
        return None
    return Finding([f"./{script} is there, and {scene.shown(awaited[0])}, which it writes, is not"])


def workspace_file(scene: Scene, suspicion: Suspicion) -> Finding | None:
    """Whether the repository that Bazel cannot see would have come from a WORKSPACE file that it no longer reads."""
    text = files.read_text(f"{scene.root}/WORKSPACE.bazel") or files.read_text(f"{scene.root}/WORKSPACE")
    code = "\n".join(line for line in text.splitlines() if not line.lstrip().startswith("#"))
    name = suspicion.facts.get("repository", "")
    if not re.search(r"\w\(", re.sub(r"workspace\(", "", code)) or scene.options.is_on("enable_workspace"):
        return None
    checked = ["WORKSPACE declares it" if f'"{name}"' in code else "WORKSPACE may declare it", *versions(scene)]
    can_enable = scene.version()[:1] < (9,) and scene.version() >= (7, 1)
    return Finding(checked, fix=Fix(flags=("--enable_workspace",)) if can_enable else None)


def chosen_compiler(scene: Scene, suspicion: Suspicion) -> Finding | None:
    settings = [
        one for one in scene.options.named("repo_env", "action_env") if str(one.argument.value).startswith("CC=")
    ]
    if settings:
        chosen = settings[-1]
        checked = f"{scene.origin(chosen)} asks for {chosen.argument.value}, which is not on PATH"
        return Finding([checked], place=(chosen.path, chosen.line) if chosen.path else None)
    if os.environ.get("CC"):
        return Finding([f"the variable CC asks for {os.environ['CC']}, which is not on PATH"])
    return Finding([f"on PATH: {listing(filter(shutil.which, ('gcc', 'clang', 'cc'))) or 'no gcc, clang or cc'}"])


def program_on_path(scene: Scene, suspicion: Suspicion) -> Finding | None:
    name = suspicion.facts["program"]
    if found := shutil.which(name):
        return Finding([f"{found} is on your PATH, but not on the PATH that actions get"])
    similar = shutil.which(f"{name}3")
    return Finding([f"there is no {name} on your PATH" + (f", but there is {similar}" if similar else "")])


def corrupt_install_base(scene: Scene, suspicion: Suspicion) -> Finding | None:
    folder = suspicion.facts.get("folder", "")
    if suspicion.failure.context and any("Loading" in line for line in suspicion.failure.context):
        return None  # The client says this before any build starts.
    if not _is_install_base(scene, folder):
        return Finding(["the folder is not one that Bazel unpacked for you, so bazelw will not delete it"])

    def delete() -> bool:
        if _is_install_base(scene, folder):  # Time has passed at the prompt.
            shutil.rmtree(folder, ignore_errors=True)
        return not os.path.exists(folder)

    return Finding(["it is your own, and Bazel unpacks it again"], fix=Fix(f"after deleting {folder}", prepare=delete))


def _is_install_base(scene: Scene, folder: str) -> bool:
    """The path comes from output, so its shape, its owner and its content must all be right."""
    named_root = scene.startup.last("output_user_root")
    shape = re.fullmatch(r"(/.+)/install/[0-9a-f]{32}", folder)
    if not shape or folder != os.path.normpath(folder) or os.path.islink(folder) or not os.path.isdir(folder):
        return False
    if named_root and os.path.realpath(os.path.expanduser(named_root)) != os.path.realpath(shape[1]):
        return False
    has_content = {"A-server.jar", "_embedded_binaries", "embedded_tools"} & set(files.list_folder(folder))
    return bool(has_content) and os.stat(folder).st_uid == os.geteuid() and not os.path.islink(os.path.dirname(folder))


def stale_toolchain(scene: Scene, suspicion: Suspicion) -> Finding | None:
    base, header = output_base.find(scene), suspicion.facts["header"]
    names = [name for name in files.list_folder(f"{base}/external") if name.endswith("local_config_cc")] if base else []
    if not names or scene.options.named("crosstool_top", "extra_toolchains"):
        return Finding(["the toolchain is not the detected one, so its cxx_builtin_include_directories must change"])

    def detect_again() -> bool:
        if scene.version() < (2,):
            return scene.ask("clean", "--expunge", seconds=600).ok
        uses_modules = names[0] != "local_config_cc"
        return scene.ask(
            *(["fetch", "--force"] if uses_modules else ["sync"]), "--configure", *scene.flags_for("query"), seconds=600
        ).ok

    summary = "after bazel clean --expunge" if scene.version() < (2,) else "after detecting the C++ toolchain again"
    return Finding(
        [f"the detected toolchain does not cover {os.path.dirname(header)}"], fix=Fix(summary, prepare=detect_again)
    )


def trust_store(scene: Scene, suspicion: Suspicion) -> Finding | None:
    if own := [one for one in scene.startup.named("host_jvm_args") if "trustStore=" in str(one.argument)]:
        return Finding([f"{scene.origin(own[-1])} names a trust store already, so that one lacks the certificate"])
    store = next(filter(os.path.isfile, _TRUST_STORES), None)
    if not store:
        return Finding(["this system keeps no trust store for Java"])
    fix = Fix(startup=(f"--host_jvm_args=-Djavax.net.ssl.trustStore={store}",), depends_on=(store,))
    return Finding([f"the system's administrator keeps {store}"], fix=fix)
