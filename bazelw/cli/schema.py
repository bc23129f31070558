"""`bazelw schema`: prints the JSON Schema of BAZELW_REPORT and of every --json."""

import argparse

from bazelw.report import as_json
from bazelw.system import notice


def run(_options: argparse.Namespace) -> int:
    notice.write_document(as_json.SCHEMA.read_text(encoding="utf-8"))
    return 0
