"""action.yml, as far as it can be checked without GitHub."""

import os
import sys

from ruamel.yaml import YAML

from dev import validators
from tests.conftest import require
from tests.documents import shown_in
from tests.real.projects import NEEDS_LIBGCC
from tests.user import CLONE

ACTION = CLONE / "action.yml"


def test_linters_accept_the_action_and_the_workflow_in_the_docs(user):
    require(validators.ACTIONLINT.exists(), "actionlint")
    result = user.run(sys.executable, "-m", "check_jsonschema", "--builtin-schema=vendor.github-actions", ACTION)
    assert result.returncode == 0, result.stdout
    workflow = shown_in("ci.md", "yaml").replace("OWNER/bazelw@main", "./action\n        with: { python: python3 }")
    user.write({".git/HEAD": "", ".github/workflows/build.yml": workflow, "action/action.yml": ACTION.read_text()})
    result = user.run(validators.ACTIONLINT)
    assert result.returncode == 0, result.stdout + result.stderr


def test_its_one_step_installs_the_drop_in(real):
    (step,) = YAML().load(ACTION)["runs"]["steps"]
    assert dict(step["env"]) == {"BAZELW_PYTHON": "${{ inputs.python }}"}
    paths = real.scratch / "paths"
    runner = {"RUNNER_TEMP": str(real.scratch / "temp"), "GITHUB_ACTION_PATH": str(CLONE), "GITHUB_PATH": str(paths)}
    script = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
    result = real.run(*script, env=runner | {"BAZELW_PYTHON": sys.executable})
    assert result.returncode == 0, result.stderr

    (folder,) = paths.read_text().splitlines()
    assert sorted(os.listdir(folder)) == ["bazel", "bazelw"]
    real.write(NEEDS_LIBGCC).env |= {"PATH": f"{folder}:{real.installed}:/usr/bin:/bin", "GITHUB_ACTIONS": "true"}
    result = real.run("bazel", "build", "//:app")
    assert (result.returncode, "\n::warning file=BUILD,line=1," in result.stderr) == (0, True)
    assert "there is no failure" in real.run("bazelw", "explain").stdout
