"""A file that a rule uses, and that no rule lists."""

from tests.real.editing import edited


def test_a_genrule_gets_the_files_that_it_reads(real):
    real.write(
        {
            "a/BUILD": 'genrule(name = "a", outs = ["out"], cmd = "sort $(location in.csv) >$@")\n',
            "b/BUILD": 'genrule(name = "b", outs = ["out"], cmd = "b/list.sh >$@")\n',
            "a/in.csv": "",
            "b/list.sh": "#!/bin/sh\n",
        }
    )
    changed = edited(real, "build -k //a //b")
    assert 'srcs = ["in.csv"]' in changed["a/BUILD"]
    assert 'tools = ["list.sh"]' in changed["b/BUILD"]


def test_no_source_is_added_to_a_command_that_takes_them_all(real):
    build = 'genrule(name = "a", srcs = ["x"], outs = ["out"], cmd = "cat $(SRCS) $(location y) >$@")\n'
    result = real.write({"BUILD": build, "x": "", "y": ""}).explains("build", "//:a")
    assert (result.ids, result.attempts[0]["diagnoses"][0]["fixes"]) == (["location-undeclared"], [])
