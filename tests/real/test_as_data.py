"""Real failures, as programs read them. docs/editors.md and docs/ci.md show the same output."""

import json
import shutil

import jsonschema

from dev import validators
from tests.conftest import require
from tests.documents import part_of, place, printed, shown_in, validated
from tests.real.projects import NEEDS_LIBGCC

C_ERROR = {
    "app/BUILD": 'cc_binary(name = "main", srcs = ["main.c"])\n',
    "app/main.c": "int main(void) {\n  return answer;\n}\n",
}
STARLARK_ERROR = {
    "macro/BUILD": 'load(":add.bzl", "add")\n\nadd()\n',
    "macro/add.bzl": 'def add():\n    return 1 + "a"\n',
}
XML = (
    "<testsuite><testcase name='passes'/><testcase classname='Sum' name='Adds'>"
    "<failure>t/sum.c:3&#10;refused %s</failure></testcase></testsuite>"
)
FAILED_TEST = {
    "t/BUILD": 'cc_test(name = "sum", srcs = ["sum.c"], size = "small")\n',
    "t/sum.c": f"""#include <stdio.h>
#include <stdlib.h>
int main(void) {{
  fprintf(fopen(getenv("XML_OUTPUT_FILE"), "w"), "{XML}", getenv("LOGIN"));
  return puts("the sum is wrong");
}}
""",
}
THREE_FAULTS = {
    "money/BUILD": 'cc_library(name = "money", hdrs = ["money.h"], visibility = ["//visibility:public"])\n',
    "money/money.h": "",
    "tax/BUILD": 'cc_library(name = "tax")\n',
    "till/BUILD": 'cc_binary(\n    name = "till",\n    srcs = ["till.c"],\n    deps = ["//tax"],\n)\n',
    "till/till.c": '#include "money/money.h"\nint main(void) { return 0; }\n',
    "docs/BUILD": 'filegroup(\n    name = "docs",\n    srcs = glob(["*.md"]),\n)\n',
}


def sarif_results(real):
    require(validators.SARIF_SCHEMA.exists(), "the SARIF schema")
    sarif = json.loads(real.bazelw("explain", "--format=sarif").stdout)
    jsonschema.validate(sarif, json.loads(validators.SARIF_SCHEMA.read_text()))
    return sarif["runs"][0]["results"]


def test_each_kind_of_failure_has_its_place(real):
    real.write(C_ERROR | STARLARK_ERROR | FAILED_TEST)
    real.reported("test", "-k", "--test_env=LOGIN", "//...", env={"LOGIN": "open-sesame"})
    report = (real.scratch / "report.json").read_text()
    starlark, compile_error, test = validated(report)["attempts"][0]["failures"]
    assert (starlark["phase"], place(starlark)) == ("loading", ("macro/add.bzl", 2, 14))
    assert (compile_error["phase"], place(compile_error)) == ("execution", ("app/main.c", 2, 10))
    assert (test["phase"], test["message"], place(test)) == ("test", "//t:sum failed: Sum.Adds", ("t/sum.c", 3, None))
    assert [case["message"] for case in test["cases"]] == ["refused ***"]
    assert "the sum is wrong" in (real.root / test["log"]).read_text()
    assert "sesame" not in report
    assert [result["ruleId"] for result in sarif_results(real)] == [
        f"bazel-{phase}-error" for phase in ("loading", "execution", "test")
    ]
    said = real.bazelw("explain").stdout
    assert "  where    macro/add.bzl:2:14, reached from macro/BUILD:3:4\n" in said


def test_vim_opens_a_compile_error_and_the_docs_show_it(real):
    require(shutil.which("vim"), "Vim")
    result = real.write(C_ERROR).bazel("build", "//app:main", env={"GITHUB_ACTIONS": "true"})
    assert result.stderr.endswith(shown_in("ci.md", "text"))
    command, lines = shown_in("editors.md", "console").removeprefix("$ ").split("\n", 1)
    assert real.run(*command.split()).stdout == lines
    example = json.loads(shown_in("editors.md", "json"))
    assert part_of(printed(real.bazelw("explain", "--json")), example) == example

    real.cwd = real.root / "app"
    where = "call writefile([expand('%:p'), line('.'), col('.')], 'where')"
    real.run("vim", "--clean", "-es", "-c", f"cexpr system('{command}')", "-c", where, "-c", "qa!")
    assert (real.cwd / "where").read_text().splitlines() == [f"{real.root}/app/main.c", "2", "10"]


def test_the_report_in_the_docs(real):
    real.write(NEEDS_LIBGCC).fixes("build", "//:app")
    example = json.loads(shown_in("ci.md", "json"))
    assert part_of(validated((real.scratch / "report.json").read_text()), example) == example


def test_a_script_that_reads_only_json_gets_to_green(real):
    real.write(THREE_FAULTS)
    applied = []
    while real.bazel("build", "//...").returncode and len(applied) < 5:
        explanation = printed(real.bazelw("explain", "--json"))
        diagnosis = explanation["diagnoses"][explanation["failures"][0]["diagnosis_indexes"][0]]
        assert sarif_results(real)[0]["fixes"]
        real.run("git", "apply", input=diagnosis["fixes"][0]["patch"], check=True)
        applied.append(diagnosis["id"])
    assert applied == ["empty-glob", "visibility", "header-missing-dep"]
    assert real.plain("build", "//...").returncode == 0
