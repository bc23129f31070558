"""Things that a scripted Bazel does."""

VPN_ERROR = "ERROR: corp-mirror is out of reach\n"
VPN_REMEDY = """
[[remedy]]
id = "vpn"
title = "the mirror cannot be reached"
advice = ["Get on the VPN."]
match.any = ['corp-mirror']
fix = { level = "%s", flags = ["--config=offline"] }
"""


def fails(text, exit_code=1):
    return [("err", text), ("exit", exit_code)]


SUCCEEDS = [("err", "INFO: Build completed successfully, 1 total action\n")]
NEEDS_VPN = fails(VPN_ERROR)
DOWNLOAD_FAILS = fails("ERROR: Error downloading [http://127.0.0.1/z.tar] to /o/z.tar: GET returned 503 Unavailable\n")
COMPILER_KILLED = fails(
    "ERROR: /w/BUILD:1:11: Compiling a.cc failed: (Exit 1): gcc failed: error executing command (from target //:a)\n"
    "gcc: fatal error: Killed signal terminated program cc1plus\n"
)
COMPILER_LACKS_MEMORY = fails(
    "ERROR: /w/BUILD:1:11: Compiling a.cc failed: (Exit 1): gcc failed: error executing command (from target //:a)\n"
    "virtual memory exhausted: Cannot allocate memory\n"
)
