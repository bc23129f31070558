"""Labels that Git shows to be behind the times, and a source of C++ that no rule lists."""

import pytest

from tests.real.editing import edited, left_alone, without_spaces

PUBLIC = 'package(default_visibility = ["//visibility:public"])\n'
COMMIT = "git add . && git -c user.name=A -c user.email=a@example.com commit -qm change"
SHOP = {
    ".gitignore": "/bazel-*\n/MODULE.bazel.lock\n",
    "libs/money/BUILD": PUBLIC + 'cc_library(name = "money", srcs = ["money.c"])\ncc_library(name = "rates")\n',
    "libs/money/money.c": "int cents = 100;\n",
    "legacy/money/BUILD": PUBLIC + 'cc_library(name = "money")\n',
    "cart/BUILD": 'cc_library(\n    name = "cart",\n    deps = ["//libs/money"],\n'
    '    srcs = [\n        "cart.c",\n        "entry.c",  # Debits.\n    ],\n)\n',
    "cart/cart.c": "int items;\n",
    "cart/entry.c": "int debits = 7;\nint credits = 7;\n",
    "cart/entry2.c": "int other;\n",
    "refunds/BUILD": 'cc_library(name = "refunds", deps = ["//libs/money:money", "//libs/money:rates"])\n',
}


def after(real, script):
    result = real.write(SHOP).run("sh", "-ec", f"git init -q && {COMMIT}\n{script}")
    assert result.returncode == 0, result.stderr
    return real


@pytest.mark.parametrize(
    "move",
    ["mv libs core", "git mv libs core", f"git mv libs parts && {COMMIT} && git mv parts core && {COMMIT}"],
    ids=["by mv", "staged", "twice"],
)
def test_a_package_is_followed_in_all_its_dependents(real, move):
    changed = without_spaces(edited(after(real, move), "build //cart"))
    assert 'deps=["//core/money"]' in changed.pop("cart/BUILD")
    assert changed == {"refunds/BUILD": 'cc_library(name="refunds",deps=["//core/money","//core/money:rates"])'}


def test_a_target_is_followed_to_its_new_name(real):
    after(real, f"""sed -i 's/"money"/"cash"/' libs/money/BUILD && {COMMIT}""")
    assert "has become //libs/money:cash" in left_alone(real, "build //libs/money")
    assert '["//libs/money:cash", "//libs/money:rates"]' in edited(real, "build //cart")["refunds/BUILD"]


def test_a_package_that_was_deleted_is_not_taken_for_its_namesake(real):
    assert "legacy" not in left_alone(after(real, "git rm -rq libs"), "build //cart").partition("Did you mean")[0]


@pytest.mark.parametrize(
    ("change", "sources"),
    [
        ("mv cart/entry.c cart/postings.c", '"cart.c","postings.c",#Debits.'),
        (f"git mv cart/entry.c cart/postings.c && {COMMIT}", '"cart.c","postings.c",#Debits.'),
        (f"git rm -q cart/entry.c && {COMMIT}", '"cart.c"'),
    ],
)
def test_a_source_is_renamed_or_dropped(real, change, sources):
    assert f"srcs=[{sources}]" in without_spaces(edited(after(real, change), "build //cart"))["cart/BUILD"]


def test_a_source_in_no_rule_joins_the_library_beside_it(real):
    real.write(
        {
            "money/BUILD": PUBLIC + 'cc_library(name = "money", srcs = ["money.c"])\n',
            "money/money.c": "int cents;\n",
            "money/rounding.c": "int round_up(void) { return 0; }\n",
            "money/bench.c": "int round_up(void);\nint main(void) { return round_up(); }\n",
            "till/BUILD": 'cc_binary(name = "till", srcs = ["till.c"])\n',
            "till/till.c": "int round_up(void);\nint main(void) { return round_up(); }\n",
        }
    )
    changed = without_spaces(edited(real, "build //till"))
    assert '["money.c","rounding.c"]' in changed["money/BUILD"]
    assert '["//money"]' in changed["till/BUILD"]
    (real.root / "money/rounding.c").rename(real.root / "money/fake_rounding.c")
    assert "money/fake_rounding.c defines round_up" in left_alone(real, "build //till")


def test_a_repository_gets_the_name_that_the_project_has_for_it(real):
    real.registry().publish("ink", "1", {"BUILD": PUBLIC + 'filegroup(name = "red")'})
    real.write({"MODULE.bazel": 'bazel_dep(name = "ink", version = "1", repo_name = "pen")\n'})
    real.write({"BUILD": 'filegroup(name = "a", srcs = ["@ink//:red"])\n'})
    assert edited(real, "build //:a") == {"BUILD": 'filegroup(name = "a", srcs = ["@pen//:red"])\n'}
