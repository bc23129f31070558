"""The examples in the manual."""

import re

from tests.user import CLONE


def printed_blocks(page):
    """Each stretch of bazelw's own output in the page's code blocks."""
    text = (CLONE / "docs" / page).read_text(encoding="utf-8")
    return re.findall(r"(?m)^bazelw: .*\n(?: .*\n)*", text)
