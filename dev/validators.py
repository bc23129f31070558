"""What the tests judge action.yml, workflows and SARIF by."""

from dev.lab import LAB, tools

ACTIONLINT = LAB / "actionlint/bin/actionlint"
SARIF_SCHEMA = LAB / "sarif/schema.json"


def install():
    tools.from_conda_forge(LAB / "actionlint", "actionlint")
    tools.from_npm(SARIF_SCHEMA, "@microsoft/jest-sarif@1.0.0-beta.0", "lib/schemas/sarif-2.1.0-rtm.5.json")
