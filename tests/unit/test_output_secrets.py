import pytest

from bazelw.bazel.invocation import Invocation
from bazelw.report.secrets import Secrets

SECRET = "Sesame0123456789Sesame"


def hidden(line, *flags):
    return Secrets(Invocation.parse(["test", *flags]), for_file=True).hide_in_output(line)


@pytest.mark.parametrize(
    "line",
    [
        "cloning with ghp_%s",
        "eyJhbGciOiJub25lIn0.%s.abc",
        '{"access_token": "%s"}',
        "password = '%s'",
        "api-key: %s",
        "+ deploy --db-password %s --fast",
        "+ curl -u me:%s host",
        "sent Bearer %s",
        "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAg%s",
    ],
)
def test_a_credential_is_known_by_its_shape(line):
    assert "Sesame" not in hidden(line % SECRET)


@pytest.mark.parametrize(("name", "flags"), [("DEPLOY_KEY", []), ("LOGIN", ["--test_env=LOGIN"])])
def test_the_value_of_a_variable_is_hidden(monkeypatch, name, flags):
    monkeypatch.setenv(name, SECRET)
    assert hidden(f"refused {SECRET}.", *flags) == "refused ***."


@pytest.mark.parametrize(
    "line",
    [
        "error: expected ';' before '}' token",
        "SyntaxError: unexpected token: identifier",
        "Checksum was " + "ab12" * 16,
        "ab12" * 16,
        "no such target '//:npm_link_all_packages_of_web'",
        "undefined reference to `_ZN4absl12lts_202401165Mutex4LockEv'",
    ],
)
def test_what_explains_a_failure_stays(line):
    assert hidden(line) == line
