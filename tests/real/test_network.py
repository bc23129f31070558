"""Downloads, and a real remote cache. Every server here is on loopback."""

import hashlib
import http.server
import io
import shutil
import socket
import subprocess
import tarfile
import tempfile
import threading
from pathlib import Path

import pytest

from tests.conftest import require
from tests.real.conftest import on
from tests.user import wait_until

NGINX = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {{}}
http {{
  access_log off;
  {temporary}
  server {{
    listen 127.0.0.1:{port};
    root cache; dav_methods PUT; create_full_put_path on; client_max_body_size 0;
  }}
}}
"""
CHAIN = """
genrule(name = "a", outs = ["a.txt"], cmd = "echo a >$@")
genrule(name = "b", srcs = ["a.txt", "in.txt"], outs = ["b.txt"], cmd = "cat $(SRCS) >$@")
"""


@pytest.fixture
def mirror(real):
    """Serves an archive once it has run out of refusals."""
    archive, refusals = io.BytesIO(), []
    with tarfile.open(fileobj=archive, mode="w") as tar:
        tar.addfile(tarfile.TarInfo(real.scratch.name))

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(refusals.pop() if refusals else 200)
            self.send_header("Content-Length", str(len(archive.getvalue())))
            self.end_headers()
            self.wfile.write(archive.getvalue())

    def serve(*codes, digest=None):
        refusals[:] = codes
        real.write(
            {
                "MODULE.bazel": 'http_archive = use_repo_rule("@bazel_tools//tools/build_defs/repo:http.bzl", '
                '"http_archive")\n'
                f'http_archive(name = "far", urls = ["http://127.0.0.1:{server.server_port}/far.tar"],\n'
                f'    sha256 = "{digest or hashlib.sha256(archive.getvalue()).hexdigest()}",\n'
                "    build_file_content = \"filegroup(name = 'far')\")\n",
                "downloads.cfg": "allow 127.0.0.1\nblock *\n",
                ".bazelrc": "build --repository_cache= --downloader_config=downloads.cfg\n",
            }
        )
        return ["build", "--norepository_disable_download", "@far"]

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield serve
        server.shutdown()


def test_transient_download_fault(real, mirror):
    result = real.fixes(*mirror(*[503] * 8))
    assert (result.ids, result.added) == (["download-transient"], [])


@pytest.mark.parametrize(
    ("code", "remedy"), [(404, "download-404"), (401, "download-auth"), (200, "checksum-mismatch")]
)
def test_lasting_download_fault(real, mirror, code, remedy):
    assert real.explains(*mirror(code, digest="0" * 64)).ids == [remedy]


class Cache:
    def __init__(self, folder):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.folder, self.flag = folder, f"--remote_cache=http://127.0.0.1:{self.port}"
        temporary = " ".join(f"{name}_temp_path tmp;" for name in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        (folder / "nginx.conf").write_text(NGINX.format(port=self.port, temporary=temporary))
        self.process = subprocess.Popen(["/usr/sbin/nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"])
        wait_until(self.answers)

    def answers(self):
        assert self.process.poll() is None
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", self.port)) == 0

    def stop(self):
        self.process.terminate()
        self.process.wait()


@pytest.fixture
def cache(real):
    require(Path("/usr/sbin/nginx").exists(), "nginx")
    real.write({"BUILD": CHAIN, "in.txt": "one\n"}).plain("clean")
    with tempfile.TemporaryDirectory() as folder:
        cache = Cache(Path(folder))
        yield cache
        cache.stop()


def test_hits_survive_the_wrapper(real, cache):
    real.run(real.installed / "bazel", "build", cache.flag, "//:b")
    real.plain("clean")
    assert "2 remote cache hit" in real.is_silent("build", cache.flag, "//:b", exit_code=0).stderr


@on("7.7.1", "8.7.0")
def test_evicted_blob(real, cache):
    args = ["build", cache.flag, "--remote_download_minimal", "//:b"]
    if real.major >= 8:  # It would try again by itself.
        real.write({".bazelrc": "build --experimental_remote_cache_eviction_retries=0\n"})
        real.allow("remote-cache-evicted")
    for command in (args, ["clean"], args):
        assert real.bazel(*command).returncode == 0
    shutil.rmtree(cache.folder / "cache")
    assert real.write({"in.txt": "two\n"}).fixes(*args).ids == ["remote-cache-evicted"]


def test_an_action_that_only_speaks_of_an_eviction_is_not_run_again(real):
    real.write({"BUILD": 'genrule(name = "a", outs = ["a.txt"], cmd = "echo Missing digest: 1/2 >&2; exit 1")'})
    real.is_silent("build", "//:a")
    real.is_silent("build", f"--disk_cache={real.scratch}/cache", "//:a")


def test_a_macro_that_only_speaks_of_a_download_is_not_run_again(real):
    real.write({"BUILD": 'fail("cannot download the prices: Connection reset")'}).is_silent("build", "//:all")


def test_cache_that_is_down(real, cache):
    cache.stop()
    said = real.explains("build", cache.flag, "//:b", exit_code=0).said
    assert f"http://127.0.0.1:{cache.port} is unreachable" in said
    assert "--remote_cache= " in said

    # Over gRPC the same fault fails the build.
    real.write({"in.txt": "two\n"})
    args = ["build", cache.flag.replace("http", "grpc"), "--remote_retries=0", "//:b"]
    assert real.explains(*args, exit_code=34).ids == ["remote-unavailable"]
    real.allow("remote-unavailable")
    assert real.fixes(*args).added == ["--remote_cache="]
    assert "nothing is remembered" in real.bazelw("fixes").stdout
