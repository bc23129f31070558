import pytest

from bazelw.model.label import MAIN, Label, Repo


@pytest.mark.parametrize(
    ("typed", "long"),
    [
        (":a", "//p:a"),
        ("q", "//p/q:q"),
        ("q/", "//p/q:q"),
        ("//q/r", "//q/r:r"),
        ("...", "//p/..."),
        ("//...:*", "//...:*"),
        ("@@//:a", "//:a"),
        ("@z", "@z//:z"),
        ("@@z+//a", "@@z+//a:a"),
    ],
)
def test_long_spelling(typed, long):
    assert str(Label.parse(typed, "p")) == long


@pytest.mark.parametrize("text", ["", "//", "@", "@z:a", "//a:b:c", "//a:"])
def test_no_label(text):
    assert Label.parse(text) is None


@pytest.mark.parametrize(
    ("name", "module", "version", "extension", "apparent_name"),
    [
        ("zlib", "", "", "", "zlib"),
        ("zlib+", "zlib", "", "", "zlib"),
        ("zlib~", "zlib", "", "", "zlib"),
        ("zlib~1.3.1", "zlib", "1.3.1", "", "zlib"),
        ("zlib~override", "zlib", "", "", "zlib"),
        ("gazelle++go_deps+org_x", "gazelle", "", "go_deps", "org_x"),
        ("gazelle~0.36.0~go_deps~org_x", "gazelle", "0.36.0", "go_deps", "org_x"),
        ("+maven+jars", "", "", "maven", "jars"),
        ("_main~tools~2~lint", "", "", "tools", "lint"),
    ],
)
def test_what_a_canonical_name_says(name, module, version, extension, apparent_name):
    repo = Repo(name)
    assert (repo.module, repo.version, repo.extension, repo.apparent_name) == (
        module,
        version,
        extension,
        apparent_name,
    )


@pytest.mark.parametrize(
    ("pattern", "label", "covers"),
    [
        ("//...", "//:a", True),
        ("//a/...", "//a:x", True),
        ("//a/...", "//a/b:x", True),
        ("//a/...", "//ab:x", False),
        ("//a:all", "//a/b:x", False),
        ("//a:*", "//a:x", True),
        ("//a:y", "//a:x", False),
        ("//...", "@z//:z", False),
        ("@z//...", "@@z+//:z", True),
    ],
)
def test_covers(pattern, label, covers):
    assert Label.parse(pattern).covers(Label.parse(label)) == covers


@pytest.mark.parametrize(
    ("label", "repo", "spelled"),
    [
        ("//a:x", MAIN, "//a:x"),
        ("@@z+//:z", MAIN, "@z//:z"),
        ("@@z+//:z", Repo("z+"), "//:z"),
        ("//a:x", Repo("z+"), "@@//a:x"),
        ("//a:x", Repo("z"), "@//a:x"),
    ],
)
def test_spelling_in_another_repository(label, repo, spelled):
    assert Label.parse(label).spelled_in(repo) == spelled
