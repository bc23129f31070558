"""`bazelw schema`: prints the JSON Schema of BAZELW_REPORT and of every --json."""

import argparse

from bazelw.report import as_json


def run(_options: argparse.Namespace) -> int:
    print(as_json.SCHEMA.read_text(encoding="utf-8"), end="")
    return 0
