import bazelw
from tests.documents import printed, validated
from tests.fake.plays import NEEDS_VPN, SUCCEEDS, VPN_REMEDY


def test_fixes_and_remedies(user, fake):
    user.write({".bazelw.toml": VPN_REMEDY % "auto"})
    fake.plays(NEEDS_VPN, SUCCEEDS)
    user.bazel("build", "//:a")
    (fix,) = printed(user.bazelw("fixes", "--json"))["fixes"]
    assert (fix["id"], fix["flags"], fix["targets"]) == ("vpn", ["--config=offline"], ["//:a"])
    remedies = {remedy["id"]: remedy for remedy in printed(user.bazelw("remedies", "--json"))["remedies"]}
    assert (remedies["vpn"]["source"], remedies["link-libm"]["theme"]) == (f"{user.root}/.bazelw.toml", "link")


def test_doctor(user, fake):
    result = user.bazelw("doctor", "--json", env={"CC": "no-such-compiler"})
    checkup = validated(result.stdout)
    assert (result.returncode, checkup["ok"], checkup["bazelw"]) == (1, False, bazelw.__version__)
    sections = {section["title"]: section for section in checkup["sections"]}
    assert (sections["C and C++"]["ok"], sections["Bazel"]["ok"]) == (False, True)
    assert {"label": "chosen", "values": [str(fake.path)]} in sections["Bazel"]["facts"]
