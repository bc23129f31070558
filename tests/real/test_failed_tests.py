"""A test that fails for Bazel's reasons is explained, and never runs twice."""

from tests.real.conftest import on

READS_PRICES = {
    "shop/BUILD": 'sh_test(name = "check", srcs = ["check.sh"])\n',
    "shop/check.sh": "#!/bin/sh\ncat shop/prices.csv\n",
    "shop/prices.csv": "tea,3\n",
}


@on("7.7.1")
def test_data_is_added_and_the_test_is_left_to_the_user(real):
    real.write(READS_PRICES)
    result = real.bazelw("--fix", "test", "--ui_event_filters=-fail", "//shop:check")
    assert result.returncode == 3, result.stderr
    assert len([call for call in real.calls() if call.startswith("test")]) == 1
    assert 'data = ["prices.csv"]' in (real.root / "shop/BUILD").read_text()
    assert real.plain("test", "//shop:check").returncode == 0
