"""The manual shows what bazelw really prints, and its links lead somewhere."""

import re

import pytest

from dev.examples import builds
from tests.manual import printed_blocks
from tests.real.test_demo import SHOWN_IN_THE_MANUAL
from tests.user import CLONE

PAGES = [CLONE / "README.md", CLONE / "CONTRIBUTING.md", *sorted(CLONE.glob("docs/*.md"))]


@pytest.mark.parametrize(
    ("page", "from_the_demo"), [("../README.md", 0), ("daily-use.md", 0), ("edits.md", SHOWN_IN_THE_MANUAL)]
)
def test_each_message_is_the_answer_to_an_example(page, from_the_demo):
    messages = printed_blocks(page)[from_the_demo:]
    assert messages
    for message in messages:
        examples = builds.read(re.search(r"\[([\w-]+)\]", message)[1])
        assert message in [build.answer for build in examples.builds]


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for name, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"
