import pytest

from bazelw.bazel.invocation import Invocation
from bazelw.bazel.redaction import redacted_argv
from bazelw.report.secrets import Secrets
from bazelw.system.masking import mask, printable, without_credentials


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("x --remote_header=x-key=abc y", "x --remote_header=x-key=*** y"),
        ("--bes_header=Authorization=Bearer abc -k", "--bes_header=Authorization=*** -k"),
        ("'--test_env=A=two words' -k", "'--test_env=A=***' -k"),
        ('--repo_env A="two words" -k', "--repo_env A=*** -k"),
        ("https://me:p@ss@host/x and grpcs://abc@host", "https://me:***@host/x and grpcs://***@host"),
        (
            "--mistyped=x-api-key=abc --a=Authorization=Bearer abc",
            "--mistyped=x-api-key=*** --a=Authorization=Bearer ***",
        ),
        ("Proxy address me:abc@proxy:80 is not", "Proxy address me:***@proxy:80 is not"),
        ("[https://h/x?a=1&X-Amz-Signature=abc]", "[https://h/x?a=***&X-Amz-Signature=***]"),
    ],
)
def test_masked(text, masked):
    assert mask(text) == masked


@pytest.mark.parametrize(
    "text",
    ["--action_env=CCACHE_DISABLE=1", "--action_env=HOME", "ssh://git@host/x", "@a//b:c d@1.0", "--action_env and"],
)
def test_left_alone(text):
    assert mask(text) == text


@pytest.mark.parametrize(
    "argv",
    [
        ["build", "--define=SIGNING=sesame"],
        ["build", "--define", "P='a&sesame b'"],
        ["build", '--copt=-DK="sesame"'],
        ["build", '--build_metadata={"k": "sesame"}'],
        ["build", "--remote_headr=x-auth=sesame"],
        ["build", "--remote_headr", "x-auth=sesame"],
        ["build", "--//my:flag=sesame"],
        ["build", "--remote_cache=https://me:sesame@host/x?auth=sesame"],
        ["build", "--workspace_status_command=status --login sesame"],
        ["build", "-psesame"],
        ["--host_jvm_args=-Dx.y=sesame", "build"],
        ["test", "--test_arg=sesame", "--test_arg", "--login=sesame"],
        ["test", "//:t", "--", "--login", "sesame"],
        ["run", "//:p", "sesame", "--", "--login", "sesame"],
    ],
    ids=" ".join,
)
def test_no_free_value_reaches_a_file(argv):
    redacted = redacted_argv(Invocation.parse(argv))
    assert ("sesame" in " ".join(redacted), len(redacted)) == (False, len(argv))


def test_what_tells_one_build_from_another_is_kept():
    argv = (
        "--output_base=/o test -c opt --config=ci --cxxopt=-std=c++17 --define=a=true --repo_env=CC=clang //a -- -//b"
    )
    assert redacted_argv(Invocation.parse(argv.split())) == argv.split()


@pytest.mark.parametrize("for_file", [False, True])
def test_a_header_is_hidden_wherever_it_is_repeated(for_file):
    invocation = Invocation.parse(["build", "--remote_exec_header", "k=Basic unguessable"])
    assert Secrets(invocation, for_file=for_file).hide("it refused unguessable") == "it refused ***"


@pytest.mark.parametrize(("for_file", "value"), [(False, "frontend"), (True, "***")])
def test_a_plain_value_does_not_garble_advice(for_file, value):
    secrets = Secrets(Invocation.parse(["test", "--test_env=SERVICE=frontend"]), for_file=for_file)
    advice = "bazel test --test_env=SERVICE=%s --repo_env=REPIN=always //frontend:server"
    assert secrets.hide(advice % "frontend") == advice % value


@pytest.mark.parametrize("address", ["me:sesame@proxy", "http://me:ses@me@proxy:80", "sesame@proxy"])
def test_a_proxy_loses_its_credentials(address):
    assert "***@proxy" in without_credentials(address)
    assert "ses" not in without_credentials(address)


def test_no_control_character_is_printed():
    assert printable("a\x1b[2Jb\nc\udcff") == "a [2Jb c "


TOKEN = "S3CR3Tv4lu3xyz"


@pytest.mark.parametrize(
    "flags",
    [
        ["--remote_header=Authorization=Bearer", TOKEN],
        ["--bes_header", "Authorization=Basic", TOKEN],
        [f"--remote_cache=https://ci:ab/{TOKEN}@cache.invalid"],
        [f"--remote_cache=grpc://{TOKEN}@cache.invalid:9092"],
        [f"--remote_executor=grpc://ab/{TOKEN}@cache.invalid:9092"],
    ],
    ids=" ".join,
)
@pytest.mark.parametrize("for_file", [False, True])
def test_a_token_in_an_odd_place(flags, for_file):
    invocation = Invocation.parse(["build", "//:a", *flags])
    secrets = Secrets(invocation, for_file=for_file)
    texts = [*redacted_argv(invocation), secrets.hide_in_command(invocation.argv)]
    texts += map(secrets.hide_in_output, [" ".join(flags), f"no such target '//:{TOKEN}'" * (len(flags) > 1)])
    assert TOKEN not in " ".join(texts)


@pytest.mark.parametrize(
    "argv",
    [
        ["build", "--define=service=payments"],
        ["build", "--define=auth=payments"],
        ["build", "--test_env=KIND=toolchain_type"],
        ["build", "--//flags:token=@rules_x//payments:toolchain_type"],
        ["run", "//:deploy", "--", "payments", "@rules_x//payments:toolchain_type"],
    ],
    ids=" ".join,
)
def test_masking_spoils_no_label(argv):
    line = "/w/payments/BUILD:1: //payments:payments lacks api_key=//k:v and @rules_x//payments:toolchain_type"
    assert Secrets(Invocation.parse(argv), for_file=True).hide_in_output(line) == line


def test_a_mask_in_a_command_is_quoted():
    argv = ["run", "//:p", "--", "--token", "it's " + TOKEN]
    assert Secrets(Invocation.parse(argv), for_file=False).hide_in_command(argv) == "run //:p -- --token '***'"
