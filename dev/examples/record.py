"""Runs an example with real Bazel. Keeps its log and all that the checks read, with neutral paths and times."""

import contextlib
import fcntl
import functools
import hashlib
import http.server
import json
import os
import re
import shutil
import subprocess
import threading
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import msgspec

from bazelw.system import process
from dev import lab
from dev.examples import machine, replay, running
from dev.examples.builds import EXAMPLES, HOME, OUTPUT_BASE, OUTPUT_ROOT, SERVER, Build, Reply

# One folder for each clone, so that its servers stay warm and two clones do not meet.
FOLDER = lab.LAB / "examples" / hashlib.sha256(bytes(EXAMPLES)).hexdigest()[:8]

_PROGRESS = re.compile(
    r"(?m)^(?:Loading: |Analyzing: |Computing main repo mapping: |\[[\d,]+ / [\d,]+\] |    currently loading: "
    r"|    Fetching |Starting local Bazel server|\.\.\. still trying to connect|WARNING: Running Bazel server needs"
    r"|WARNING: Build options? .* changed, discarding|INFO: Build options? .* changed, discarding).*\n"
)
_VARYING = {
    # The attributes that a query lists though they are empty.
    r'(?m)^ +<(?!rule)\w+ name="[^"]*"(?: value="(?:|false|0)")?/>\n': "",
    r"Elapsed time: [\d.]+s": "Elapsed time: 1.000s",
    r"Critical Path: [\d.]+s": "Critical Path: 0.50s",
    r"\(\d+ packages? loaded, \d+ targets? configured\)": "(1 packages loaded, 1 targets configured)",
    r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}": "00000000-0000-4000-8000-000000000000",
    r"-sandbox/\d+/": "-sandbox/1/",
    r"\bpid=\d+": "pid=4242",
    r"/tmp/bazelw-[\w-]+": "/tmp/bazelw-scratch",
    r"(?<=bazelw-scratch)/tmp\w{8}/": "/",
}
_BAZELS_OWN_FILE = re.compile(r"install/|external/(?:bazel_tools|local_config_\w+)/")
_LAB = "/opt/lab"
_LONGEST_FILE = 20_000


def record(build: Build) -> Build:
    home = FOLDER / build.bazel
    if not lab.launcher(build.bazel).exists():
        raise ValueError(f"the lab has no Bazel {build.bazel}: {lab.launcher(build.bazel)} is missing")
    with _emptied(home), _server(build.http_status, home / "project") as address:

        def local(text: str) -> str:
            return text.replace(HOME, str(home)).replace(SERVER, address).replace(_LAB, str(lab.LAB))

        base = _output_base(build.bazel)
        neutral = functools.partial(_neutral, version=build.bazel, address=address)
        running.lay_out_workspace(build, home, local)
        env, cwd = running.environment(build, local), home / "project" / build.cwd
        if build.setup:
            _set_up(local(build.setup), build.bazel, home, env)
        log, code = home / ".log", home / ".code"
        script = f'{lab.launcher(build.bazel)} "$@" >/dev/null 2>{log}\ncode=$?\necho $code >{code}'
        running.install_bazel(home, build.bazel, f"{script}\n/bin/cat {log} >&2\nexit $code")
        output = running.run_bazelw(running.arguments(build, local), cwd, env, lambda: _watch(home, build.bazel, base))
        if not code.exists():
            raise ValueError(f"bazelw did not start Bazel:\n{output}")
        events = [json.loads(line) for line in (home / ".events").read_text().splitlines()]
        looks = [event for event in events if "path" in event]
        written = _files_seen(looks, home / "project", neutral)
        printed = log.read_text(errors="replace")
        build = msgspec.structs.replace(
            build,
            exit_code=int(code.read_text()),
            log=neutral(_PROGRESS.sub("", printed).lstrip("\n")),
            written={name: text for name, text in written.items() if text and _is_new(name, text, build)},
            output_base=without_bazels_text(_without_usual(_files_seen(looks, base, neutral))),
            replies=_replies([event for event in events if "argv" in event], build.bazel, neutral),
        )
    answer, live = replay.replay(build).answer, neutral(output.replace(printed, "", 1))
    if answer.split() != live.split() and not build.saved:
        print(f"(the replay differs from the answer on this machine, which was)\n{live}", end="")
    _drop_needless_files(build, answer)
    return build


def _drop_needless_files(build: Build, answer: str) -> None:
    for texts in (build.written, build.output_base):
        for name in list(texts):
            text = texts.pop(name)
            if replay.replay(build).answer != answer:
                texts[name] = text


def shut_down() -> None:
    for workspace in FOLDER.glob("*/project"):
        (workspace / "WORKSPACE").touch()
        subprocess.run([lab.launcher(workspace.parent.name), "shutdown"], cwd=workspace, capture_output=True)


def _output_base(version: str) -> Path:
    return lab.LAB / "out" / version / hashlib.md5(bytes(FOLDER / version / "project")).hexdigest()


@contextlib.contextmanager
def _emptied(home: Path) -> Iterator[None]:
    """The workspace's own folder stays, since Bazel's server stands in it."""
    (home / "project").mkdir(parents=True, exist_ok=True)
    with open(f"{home}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for path in [*home.glob("project/*"), *home.glob("*")]:
            if path.is_symlink() or path.is_file():
                path.unlink()
            elif path != home / "project":
                shutil.rmtree(path)
        yield


@contextlib.contextmanager
def _server(status: int, folder: Path) -> Iterator[str]:
    """A port of our own. It serves the workspace for 200, refuses connections for 0, and else answers `status`."""

    class Handler(http.server.SimpleHTTPRequestHandler):
        def send_head(self):
            return super().send_head() if status == 200 else self.send_error(status)

        def do_PUT(self):
            self.send_error(405 if status == 200 else status)

        def log_message(self, *_args):
            pass

    handler = functools.partial(Handler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler, bind_and_activate=False) as server:
        server.server_bind()
        if status:
            server.server_activate()
            threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            if status:
                server.shutdown()


def _set_up(script: str, version: str, home: Path, env: dict[str, str]) -> None:
    script = f'bazel() {{ {lab.launcher(version)} "$@"; }}\n{script}'
    with open(home / ".setup", "w+") as output:
        if subprocess.run(
            ["bash", "-ec", script], cwd=home / "project", env=env, stdout=output, stderr=output
        ).returncode:
            raise ValueError(f"its setup failed:\n{(home / '.setup').read_text()}")


def _watch(home: Path, version: str, base: Path) -> None:
    """Notes each program that a check runs, and each file of Bazel's that it looks at."""
    events = open(home / ".events", "w", buffering=1)  # noqa: SIM115 (it is open until the fork ends)
    really_run = process.run

    def run(argv: Sequence[str], *args, **kwargs) -> process.Result:
        program = str(lab.launcher(version)) if argv[0] == f"{home}/.local/bin/bazel" else argv[0]
        result = really_run([program, *argv[1:]], *args, **kwargs)
        print(json.dumps({"argv": list(argv), "result": result[:3]}), file=events)
        return result

    def note(reader: str, path: str) -> str:
        if os.path.abspath(path).startswith((f"{base}/", f"{home}/project/")):
            print(json.dumps({"reader": reader, "path": os.path.abspath(path)}), file=events)
        return path

    process.run = run
    machine.fix_hardware()
    machine.intercept_paths(note)


def _files_seen(looks: list[dict], folder: Path, neutral: Callable[[str], str]) -> dict[str, str]:
    """A file that was not opened is kept empty."""
    seen = {}
    for look in looks:
        path = Path(look["path"])
        if not path.is_relative_to(folder) or not path.exists():
            continue
        name = str(path.relative_to(folder))
        if path.is_dir():
            seen[f"{name}/"] = ""
            if look["reader"] in ("scandir", "listdir"):
                seen = {f"{name}/{entry.name}": "" for entry in path.iterdir() if entry.is_file()} | seen
        elif look["reader"] == "open" and path.name == "test.cache_status":
            seen[name] = path.read_bytes()[:6].decode()  # The rest of it is times and paths.
        elif look["reader"] == "open" and b"\0" not in (data := path.read_bytes()[:_LONGEST_FILE]):
            seen[name] = neutral(data.decode(errors="replace"))
        else:
            seen.setdefault(name, "")
    parents = {f"{parent}/" for name in seen for parent in Path(name).parents}
    return {name: seen[name] for name in sorted(seen.keys() - parents)}


def _is_new(name: str, text: str, build: Build) -> bool:
    return build.files.get(name) != text and not any(f"{name}/".startswith(f"{link}/") for link in build.links)


def _without_usual(texts: dict[str, str]) -> dict[str, str]:
    """The replay makes the lock and the actions' outputs by itself, unless an action imitates Bazel."""
    return {
        name: text
        for name, text in texts.items()
        if name != "lock" and ("/bazel-out/_tmp/" not in name or replay.BAZELS_OWN_LINE.search(text))
    }


def without_bazels_text(texts: dict[str, str]) -> dict[str, str]:
    """Bazel's own files are not ours to copy. Of them an example keeps the modules and the compiler that they name."""
    return {name: _facts_in(text) if _BAZELS_OWN_FILE.match(name) else text for name, text in texts.items()}


def _facts_in(text: str) -> str:
    pairs = re.findall(r'(?m)^bazel_dep\(name = "([^"]+)", version = "([^"]+)"', text)
    modules = [f'bazel_dep(name = "{name}", version = "{version}")' for name, version in pairs]
    return "".join(f"{line}\n" for line in [*modules, *re.findall(r'"gcc": "[^"]+"', text)])


def _replies(calls: list[dict], version: str, neutral: Callable[[str], str]) -> list[Reply]:
    replies = []
    for call in calls:
        program, *words = map(neutral, call["argv"])
        exit_code, stdout, stderr = call["result"]
        if os.path.basename(program) == "bazel":
            asks = ["bazel", *(word for word in words if not word.startswith("-") or word.startswith("--output="))]
            stderr = _PROGRESS.sub("", stderr) if exit_code else ""
        else:
            asks = [os.path.basename(program), *(word for word in words if re.fullmatch(r"(?!-D)[^/]+", word))]
        if exit_code is not None and not replay.usual_reply([os.path.basename(program), *words], version):
            replies.append(Reply(list(dict.fromkeys(asks)), exit_code, neutral(stdout), neutral(stderr)))
    return replies


def _neutral(text: str, version: str, address: str) -> str:
    paths = {
        _output_base(version): OUTPUT_BASE,
        lab.LAB / "out" / version: OUTPUT_ROOT,
        lab.LAB / version / "share/bazel": OUTPUT_ROOT,
        FOLDER / version: HOME,
        lab.LAB: _LAB,
        address: SERVER,
    }
    for real, shown in paths.items():
        text = text.replace(str(real), shown)
    for pattern, shown in _VARYING.items():
        text = re.sub(pattern, shown, text)
    return text
