import pytest

from bazelw.system.masking import mask, mask_argv, printable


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
        ("[https://h/x?a=1&X-Amz-Signature=abc]", "[https://h/x?a=1&X-Amz-Signature=***]"),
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


def test_a_secret_from_the_command_is_known_anywhere():
    assert mask_argv(["--remote_exec_header", "k=Basic unguessable", "-k"]) == ["--remote_exec_header", "k=***", "-k"]
    assert mask("the server refused unguessable") == "the server refused ***"


def test_no_control_character_is_printed():
    assert printable("a\x1b[2Jb\nc\udcff") == "a [2Jb c "
