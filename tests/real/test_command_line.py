import pytest

from tests.real.conftest import on
from tests.real.projects import ATOMIC, NOTE, program
from tests.user import BAZEL

TWO = {"client/BUILD": NOTE["BUILD"].replace("note", "client"), "server/BUILD": NOTE["BUILD"].replace("note", "server")}
ECHO = {"BUILD": 'sh_binary(name = "echo", srcs = ["echo.sh"])', "echo.sh": '#!/bin/sh\nprintf "[%s]" "$@"\n'}


@on("0.24.1", "6.5.0", "8.7.0", "9.0.0")
def test_only_top_level_target(real):
    real.write(
        {"lib/BUILD": 'genrule(name = "lib", outs = ["l"], cmd = "touch $@", visibility = ["//visibility:public"])'}
    )
    real.write({"BUILD": NOTE["BUILD"].replace("outs", 'srcs = ["//lib:l"], outs')})
    assert real.fixes("build", "-c", "opt").added == ["//:note"]
    assert real.explains("build", "-c", "opt", exit_code=2, env={"CI": "true"}).ids == ["missing-target"]


@on("9.0.0")
def test_target_from_the_enclosing_repositorys_manual(real):
    manual = (
        "    bazel build -c dbg //client\n"
        "    bazel build -c opt --copt=-O3 //server //client\n"
        '    $ bazel build --copt="-O3" \\\r\n        -c opt //server 2>&1 | tee log\n'
        "    bazel build -c opt --copt=-O3 //...\n"
        "    bazel build -c opt --copt=-O3 //:gone\n"
    )
    real.write(TWO | {"BUILD": "", "../.git/HEAD": "", "../doc/BUILDING.rst": manual})
    result = real.fixes("build", "-c", "opt", "--copt=-O3")
    assert (result.added, "BUILDING.rst:3" in result.said) == (["//server:server"], True)


@on("9.0.0")
def test_order_of_evidence(real):
    real.write(TWO | NOTE | {"README.md": "Run `bazel build --copt //client //:note`.\n"})
    assert real.fixes("build", "--copt", "//client").attempts[-1]["argv"] == ["build", "//client"]
    assert real.fixes("build", "--copt=-O3//client:client").added == ["--copt=-O3", "//client:client"]
    real.write({".bazelw.toml": 'default_targets = ["//server"]'})
    result = real.fixes("build", "--copt", "//client", env={"CI": "1"})
    assert (result.added, "set default_targets" in result.said) == (["//server:server"], False)
    real.write({".bazelw.toml": 'default_targets = ["//server:gone"]'})
    assert "does not find" in real.explains("build", exit_code=2).said


@on("9.0.0")
def test_no_evidence(real):
    said = real.write(TWO).explains("build", exit_code=2).said
    assert all(text in said for text in ("//client:client", "//server:server", "-- $TARGETS", 'missing-target = "off"'))
    assert real.explains("test", exit_code=4).ids == ["missing-target"]


@on("9.0.0")
def test_picker(real):
    terminal = real.write(TWO).terminal(BAZEL, "build")
    terminal.expect("which one")
    terminal.sendline("2")
    assert (terminal.finish(), real.calls()[-1]) == (0, "build //server:server")


@on("9.0.0")
def test_empty_on_purpose(real):
    real.write(NOTE | {"empty/BUILD": "", "none.txt": ""})
    for args in (["--"], ["--target_pattern_file=none.txt"], ["//empty:all"]):
        real.is_silent("build", *args, exit_code=0)
    real.write({".bazelrc": "build //:note\n"}).is_silent("build", exit_code=0)
    real.write({".bazelrc": "", ".bazelw.toml": '[remedies]\nmissing-target = "off"'}).is_silent("build", exit_code=0)


def test_never_guesses_what_to_run(real):
    result = real.write(ECHO).explains("run", exit_code=2)
    assert ("bazel run //:echo" in result.said, result.stdout) == (True, "")


@on("0.24.1", "9.0.0")
def test_options_on_the_wrong_side_of_the_command(real):
    result = real.write(NOTE).fixes("-c", "opt", "build", "--connect_timeout_secs", "50", "//:note", "--nohome_rc")
    assert result.attempts[-1]["argv"] == [
        "--connect_timeout_secs",
        "50",
        "--nohome_rc",
        "build",
        "-c",
        "opt",
        "//:note",
    ]
    assert "nothing is remembered" in real.bazelw("fixes").stdout


@on("9.0.0")
def test_renamed_flags(real):
    result = real.write(NOTE).fixes("build", "--local_ram_resources", "2048", "--local_cpu_resources=2", "//:note")
    assert result.added == ["--local_resources=memory=2048", "--local_resources=cpu=2"]
    real.write({".bazelrc": "\nbuild --local_ram_resources=9\n"})
    said = real.explains("build", "//:note", exit_code=2).said
    assert all(text in said for text in (".bazelrc:2", "--local_resources=memory=9"))


@on("6.5.0")
def test_newer_name_on_an_older_bazel(real):
    result = real.write(NOTE).fixes("build", "--local_resources=cpu=2", "//:note")
    assert result.added == ["--local_cpu_resources=2"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (["–c", "opt", "—keep_going"], ["-c", "opt", "--keep_going"]),
        (["--copt=“-DA=1”"], ["--copt=-DA=1"]),
        (["--workspace_status_command=“echo", "A", "1”"], ["--workspace_status_command=echo A 1"]),
    ],
)
def test_typographic_characters(real, typed, meant):
    real.write(program("int main(void) { return 0; }\n"))
    real.fixes("build", *typed, "//:app")
    assert real.calls()[-1] == " ".join(["build", *meant, "//:app"])


def test_run_arguments_need_consent(real):
    args = ["run", "//:echo", "in", "--to=two words", "-k", "--output_base=mine"]
    assert "-k -- in '--to=two words' --output_base=mine" in real.write(ECHO).explains(*args, exit_code=2).said
    real.allow("run-args-missing-separator")
    assert real.fixes(*args).stdout == "[in][--to=two words][--output_base=mine]"


@on("0.24.1", "8.7.0")
def test_run_is_fixed_and_starts_once_on_the_real_stdin(real):
    real.write(program(ATOMIC))
    real.write(
        {
            "p/BUILD": 'sh_binary(name = "p", srcs = ["p.sh"], data = ["//:app"])',
            "p/p.sh": '#!/bin/sh\ncat; printf "[%s]" "$@"; exit 5\n',
        }
    )
    result = real.reported("run", "--nocheck_visibility", "//p", "--", "", "--linkopt=x", input="piped")
    assert (result.returncode, result.stdout) == (5, "piped[][--linkopt=x]")
    assert "--linkopt=-latomic" in result.added


@on("6.5.0", "9.0.0")
def test_three_part_resources(real):
    result = real.write(NOTE).fixes("build", "--local_resources", "2048,.5,1.0", "//:note")
    old = ["--local_ram_resources=2048", "--local_cpu_resources=1"]
    assert result.added == (old if real.major < 7 else ["--local_resources=memory=2048", "--local_resources=cpu=1"])


@on("9.0.0")
def test_outdated_flags_in_rc_files_are_edited(real):
    before = {
        ".bazelrc": b"# Shared.\r\ncommon --local_ram_resources=2048  # CI is small\r\nimport %workspace%/more.rc\r\n",
        "more.rc": b"build --distinct_host_configuration=false\nbuild -k \\\n  --local_cpu_resources 2\n"
        b"build:old --local_cpu_resources=1",
    }
    after = {
        ".bazelrc": before[".bazelrc"].replace(b"local_ram_resources=", b"local_resources=memory="),
        "more.rc": b"build -k \\\n  --local_resources=cpu=2\nbuild:old --local_cpu_resources=1",
    }

    def rc_files():
        return {name: (real.root / name).read_bytes() for name in before}

    real.write(NOTE)
    for name, data in before.items():
        (real.root / name).write_bytes(data)
    assert "bazelw --fix build //:note" in real.explains("build", "//:note", exit_code=2).said
    assert rc_files() == before
    real.calls()
    assert real.bazelw("--fix", "build", "//:note").returncode == 0
    assert (rc_files(), real.calls().count("build //:note")) == (after, 2)
    assert real.plain("build", "//:note").returncode == 0
    assert (real.bazelw("undo").returncode, rc_files()) == (0, before)


@on("9.0.0")
@pytest.mark.parametrize(
    "files",
    [
        {".bazelrc": "build --noincompatible_sandbox_hermetic_tmp\n"},
        {".bazelrc": "build --config=ci\nbuild:ci --distinct_host_configuration\n"},
        {".bazelrc": "build --local_ram_resources=2048  # keep\n"},
        {".bazelrc": "import %workspace%/../outside.rc\n", "../outside.rc": "build --local_ram_resources=2048\n"},
    ],
    ids=["a decision", "all of a config", "kept", "outside"],
)
def test_flags_in_rc_files_that_fix_leaves(real, files):
    assert real.write(NOTE | files).bazelw("--fix", "build", "//:note").returncode == 2
    assert {name: (real.root / name).read_text() for name in files} == files


@on("9.0.0")
def test_a_subfolder_does_not_mean_the_targets_of_another(real):
    real.write({"client/BUILD": TWO["client/BUILD"], "server/BUILD": TWO["server/BUILD"]})
    real.write({"README.md": "Run `bazel build //server`.\n"})
    real.cwd = real.root / "client"
    said = real.explains("build", exit_code=2).said
    assert ("//client:client" in said, "server" in said) == (True, False)
