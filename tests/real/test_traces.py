"""What a failed build leaves behind is its own, whatever bazelw asks Bazel afterwards."""

import gzip
from pathlib import Path

from tests.real.conftest import on
from tests.real.projects import program, with_cc_loads

# A header is missing, not a standard. Only a trial tells, and that takes an aquery.
FORGOT_AN_INCLUDE = program("#include <string>\nstd::optional<int> n;\nint main() { return 0; }\n", "app.cc")


def fail_and_be_asked(real, rc, *flags):
    files = with_cc_loads(FORGOT_AN_INCLUDE) if real.major >= 9 else FORGOT_AN_INCLUDE
    output_base = Path(real.write(files).plain("info", "output_base").stdout.strip())
    real.write({".bazelrc": f"build --cxxopt=-std=c++14\n{rc}\n"}).is_silent("build", *flags, "//:app")
    assert any(call.startswith("aquery ") for call in real.calls())
    return output_base


@on("6.5.0", "9.0.0")
def test_logs_that_an_rc_file_asks_for(real):
    logs = real.scratch
    rc = f"build --profile={logs}/profile.json --build_event_json_file={logs}/events.json\n"
    fail_and_be_asked(real, f"{rc}common --execution_log_json_file={logs}/executed.json")
    assert "CppCompile" in (logs / "executed.json").read_text()
    assert "Compiling app.cc" in (logs / "profile.json").read_text()
    assert '"command":"build"' in (logs / "events.json").read_text()


@on("6.5.0", "8.7.0")
def test_logs_in_the_output_base(real):
    output_base = fail_and_be_asked(real, "")
    assert "Compiling app.cc failed" in (output_base / "command.log").read_text()
    assert b"Compiling app.cc" in gzip.decompress((output_base / "command.profile.gz").read_bytes())
    assert list(output_base.glob("*bazelw*")) == []
