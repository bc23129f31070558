"""What the tests with real Bazel cannot arrange: small machines, large trees, hostile paths."""

import subprocess
import time
from types import SimpleNamespace

import pytest

from bazelw.bazel.client import Client
from bazelw.bazel.invocation import Invocation
from bazelw.bazel.pin import Pin
from bazelw.catalogue import builtin
from bazelw.checks.bazel import version
from bazelw.checks.machine import network
from bazelw.diagnose.registry import check_of
from bazelw.model.failure import Failure, Kind
from bazelw.model.suspicion import Suspicion
from bazelw.probes.build import Build
from bazelw.probes.compiler import int128, trials
from bazelw.probes.compiler.actions import Action
from bazelw.project import tree
from bazelw.system import machine as hardware
from bazelw.system import process
from dev.examples import conditions
from dev.lab import write_files
from tests.conftest import require
from tests.real.projects import CALLS_MULTI3

GB = 2**30


def build_in(user, line, release="7.0.0", pin=None):
    bazel = SimpleNamespace(root=str(user.root), pin=pin, path="bazel", label=lambda: release)
    client = Client(bazel, Invocation.parse(line.split()), is_running=True)
    client.release = release
    return Build(client, client.invocation, 1, time.time())


def check(user, remedy_id, line, release="7.0.0", symbols=(), **captured):
    remedy = builtin.find(remedy_id)
    suspicion = Suspicion(remedy, Failure(Kind.LINK, symbols=symbols), "", captured, symbols)
    return check_of(remedy, is_live=True)(suspicion, build_in(user, line, release))


@pytest.fixture
def machine(monkeypatch, tmp_path):
    def machine(cores, free, limit="max"):
        write_files(tmp_path, {"cgroup/memory.max": str(limit)})
        monkeypatch.setattr(hardware, "_cgroup_folders", lambda _: [tmp_path / "cgroup"])
        monkeypatch.setattr(hardware, "usable_cores", lambda: cores)
        monkeypatch.setattr(hardware.psutil, "virtual_memory", lambda: SimpleNamespace(total=256 * GB, available=free))

    return machine


@pytest.mark.parametrize(
    ("jobs", "cores", "free", "limit", "fewer"),
    [
        ("auto", 16, 200 * GB, "max", 8),
        ("100", 16, 200 * GB, "max", 16),
        ("HOST_CPUS*.5", 16, 200 * GB, "max", 4),
        ("16", 16, 7 * GB, "max", 3),
        ("16", 16, 200 * GB, 4 * GB, 2),
        ("16", 16, GB, "max", 1),
        ("1", 16, 200 * GB, "max", None),
    ],
)
def test_fewer_jobs(user, machine, jobs, cores, free, limit, fewer):
    machine(cores, free, limit)
    fix = check(user, "compiler-out-of-memory", f"build --jobs={jobs}").fix
    assert (fix and fix.flags) == (fewer and (f"--jobs={fewer}",))


@pytest.mark.parametrize(("limit", "heap"), [("max", "8192m"), (8 * GB, "6144m"), (5 * GB, None)])
def test_more_heap_only_if_there_is_room(user, machine, limit, heap):
    machine(4, 64 * GB, limit)
    fix = check(user, "jvm-heap-too-small", "--host_jvm_args=-Xmx4g build").fix
    assert (fix and fix.startup) == (heap and (f"--host_jvm_args=-Xmx{heap}",))


@pytest.mark.parametrize("remedy_id", ["link-libatomic", "link-int128-helper"])
def test_remote_execution_gets_advice_only(user, remedy_id):
    finding = check(user, remedy_id, "build --remote_executor=grpc://x", symbols=("__atomic_load_16", "__multi3"))
    assert (finding.fix, "remotely" in finding.facts["doubt"]) == (None, True)


@pytest.mark.parametrize(("release", "is_offered"), [("8.1.0", True), ("9.0.0", False)])
def test_enable_workspace_is_for_bazel_8(user, release, is_offered):
    user.write({"WORKSPACE": 'http_archive(name = "z")'})
    assert bool(check(user, "workspace-disabled", "build", release, repository="z").fix) == is_offered
    user.write({"WORKSPACE": '# empty()\nworkspace(name = "w")'})
    assert check(user, "workspace-disabled", "build", release, repository="z") is None


def test_trust_store_is_offered_unless_one_is_set(user, monkeypatch):
    monkeypatch.setattr(network, "_TRUST_STORES", [str(user.root / "WORKSPACE")])
    assert check(user, "tls-untrusted", "build").fix.startup[0].endswith("/WORKSPACE")
    assert check(user, "tls-untrusted", "--host_jvm_args=-Djavax.net.ssl.trustStore=/mine build").fix is None


def test_only_a_true_install_base_may_be_deleted(user, tmp_path):
    def is_offered(folder, startup=""):
        return bool(check(user, "corrupt-installation", f"{startup} build", folder=str(folder)).fix)

    true, empty, link = (tmp_path / "_bazel_me/install" / (digit * 32) for digit in "abc")
    write_files(tmp_path, {true / "A-server.jar": "", empty / "thesis.tex": "", "docs/A-server.jar": ""})
    link.symlink_to(tmp_path / "docs")
    assert is_offered(true)
    assert not any(map(is_offered, [empty, link, tmp_path / "docs", f"{true}/../{true.name}", "/", ""]))
    assert not is_offered(true, "--output_user_root=/elsewhere")


def test_a_compiler_gets_only_known_flags():
    args = (
        "-o -mout -fplugin=x.so -wrapper evil @more -Xlinker -mx -Wl,-plugin,x -specs=/x.specs -mthumb "
        "-target arm -mllvm -load"
    )
    assert trials.target_flags(Action("gcc", tuple(args.split()), "/", False)) == ["-mthumb", "-target", "arm"]


@pytest.mark.parametrize("flags", ["-marm", "-mthumb", "-mthumb -march=armv7-a -mfloat-abi=soft"])
def test_multi3_built_by_clang(tmp_path, flags):
    require(process.run(["qemu-arm", "--version"], 60).ok, "qemu-arm")
    write_files(tmp_path, CALLS_MULTI3)
    build = f"clang --target=arm-linux-gnueabi {flags} -O2 -ffreestanding -c {int128.SOURCE}"
    subprocess.run(build.split(), cwd=tmp_path, check=True)
    (tmp_path / "m.a").write_bytes(int128.archive_of((tmp_path / "multi3.o").read_bytes()))
    link = "arm-linux-gnueabi-gcc -static -mthumb app.c model.S m.a"
    subprocess.run(link.split(), cwd=tmp_path, check=True)
    assert subprocess.run(["qemu-arm", "a.out"], cwd=tmp_path, check=False).returncode == 0


def test_a_walk_stops_at_its_count(tmp_path):
    write_files(tmp_path, {f"a{n}/BUILD": "" for n in range(50)})
    found = tree.walk(str(tmp_path), most=40)
    assert (found.is_whole, 0 < len(found.paths) < 5) == (False, True)
    assert tree.walk(str(tmp_path)).is_whole


def test_a_walk_survives_loops_and_skips_other_workspaces(tmp_path):
    write_files(
        tmp_path / "t", {"a/BUILD": "", "other/WORKSPACE": "", "ignored/BUILD": "", ".bazelignore": "ignored\r\n"}
    )
    (tmp_path / "t/a/up").symlink_to("..")
    found = tree.Tree(str(tmp_path / "t")).listing
    assert found.paths == [f"{tmp_path}/t/.bazelignore", f"{tmp_path}/t/a/BUILD"]
    assert found.workspaces == [f"{tmp_path}/t/other"]


def test_a_helper_that_hangs_is_ended_with_its_children(tmp_path):
    result = process.run(["sh", "-c", f"exec 9>{tmp_path}/lock; flock 9; sleep 600 & wait"], seconds=0.5)
    assert result.exit_code is None
    assert process.run(["flock", f"{tmp_path}/lock", "true"], seconds=60).ok


@pytest.mark.parametrize(("label", "is_met"), [("7.0.0", True), ("7.x", True), ("fork/7.0.0", False)])
def test_only_a_pin_that_is_met_is_called_so(user, label, is_met):
    assert version.describe(build_in(user, "build", pin=Pin(label, ".bazelversion"))).endswith("as pinned") == is_met


@pytest.mark.parametrize(
    ("found", "is_rejected"), [("9.0.0-patched", False), ("9.0.0-pre.20250101.1", True), ("9.0.1-patched", True)]
)
def test_a_pin_is_not_judged_by_the_rest_of_a_files_name(found, is_rejected):
    assert Pin("9.0.0", ".bazelversion").rejects(found) == is_rejected


def test_the_format_of_a_message_is_not_taken_for_the_message():
    message = "_install.json contains an invalid input signature"
    log = f'ERROR: Traceback (most recent call last):\n\t\tfail("%s{message}" % name)\nError in fail: deps{message}\n'
    (found,) = conditions.diagnosed(log, builtin.load())
    assert "$ REPIN=1 bazel run @deps//:pin" in found.advice
