"""A test that fails for Bazel's reasons runs again with the edit. No other test runs twice."""

import pytest

from tests.real.conftest import on

READS_PRICES = {
    "shop/BUILD": 'sh_test(name = "check", srcs = ["check.sh"])\n',
    "shop/check.sh": "#!/bin/sh\ncat shop/prices.csv\n",
    "shop/prices.csv": "tea,3\n",
}


def counted(real, name, script="", attributes=""):
    """A test that Bazel never caches, and that counts its runs."""
    build = f'sh_test(name = "{name}", srcs = ["run.sh"], local = 1, tags = ["external"], {attributes})\n'
    real.write({f"{name}/BUILD": build, f"{name}/run.sh": f"#!/bin/sh\necho >>{real.scratch}/{name}\n{script}\n"})
    return lambda: len((real.scratch / name).read_text())


@on("6.5.0", "7.7.1")
@pytest.mark.parametrize("from_file", [False, True])
def test_the_command_ends_green(real, from_file):
    sharded = '[ -z "$TEST_SHARD_STATUS_FILE" ] || touch "$TEST_SHARD_STATUS_FILE"'
    runs = counted(real.write(READS_PRICES | {"list": "//...\n"}), "passes", sharded, "shard_count = 2")
    targets = "--target_pattern_file=list" if from_file else "//..."
    result = real.bazelw("--fix", "test", "--ui_event_filters=-fail", targets)
    assert (result.returncode, runs()) == (0, 2), result.stderr
    assert 'data = ["prices.csv"]' in (real.root / "shop/BUILD").read_text()


def test_another_failed_test_stays_failed_and_costs_no_edit(real):
    runs = counted(real.write(READS_PRICES), "fails", "false")
    result = real.bazelw("--fix", "test", "//...")
    assert (result.returncode, runs()) == (3, 1), result.stderr
    assert "//fails:fails failed in an earlier attempt" in result.stderr
    assert real.plain("test", "//shop:check").returncode == 0


def test_an_edit_for_a_library_after_every_test_has_passed(real):
    runs = counted(real, "passes")
    real.write({"BUILD": 'cc_library(name = "a", srcs = ["a.c"])\n', "a.c": '#include "a.h"\n', "a.h": ""})
    result = real.bazelw("--fix", "test", "-k", "//...")
    assert (result.returncode, runs(), "No test targets" in result.stderr) == (0, 1, False), result.stderr


def test_two_files_in_turn(real):
    real.write(
        READS_PRICES | {"shop/check.sh": "#!/bin/sh\ncat shop/prices.csv && cat shop/tax.csv", "shop/tax.csv": ""}
    )
    assert real.bazelw("--fix", "test", "//...").returncode == 0


@pytest.mark.parametrize("is_ignored", [False, True])
def test_a_file_that_the_log_only_mentions_is_not_added(real, is_ignored):
    script = '#!/bin/sh\n[ -e shop/.env ] || echo "could not open shop/.env"\nfalse\n'
    real.write(READS_PRICES | {"shop/check.sh": script, "shop/.env": "", ".gitignore": ".env" * is_ignored})
    real.run("git", "init", "-q")
    result = real.bazelw("--fix", "test", "//...")
    assert (result.returncode, (real.root / "shop/BUILD").read_text()) == (3, READS_PRICES["shop/BUILD"])
    assert ("Git ignores" in result.stderr, "fails all the same" in result.stderr) == (is_ignored, not is_ignored)


@pytest.mark.parametrize("visibility", ["public", "private"])
def test_an_import_is_declared_by_the_library_that_has_it(real, visibility):
    build = """\
py_library(name = "cart", srcs = ["cart.py"])
py_binary(name = "main", srcs = ["main.py"], deps = [":cart"])
py_test(name = "check", srcs = ["check.py"], deps = [":cart"])
"""
    real.write({"shop/BUILD": build, "shop/cart.py": "import tax.rate\n", "tax/rate.py": ""})
    real.write(dict.fromkeys(["shop/main.py", "shop/check.py"], "import shop.cart\n"))
    real.write(
        {"tax/BUILD": f'py_library(name = "tax", srcs = ["rate.py"], visibility = ["//visibility:{visibility}"])'}
    )
    result = real.bazelw("--fix", "test", "//shop:check")
    is_mended = visibility == "public"
    assert (result.returncode, "--unsafe-fixes" in result.stderr) == ((0, False) if is_mended else (3, True))
    assert (real.plain("run", "//shop:main").returncode == 0) == is_mended
