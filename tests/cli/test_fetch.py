import hashlib
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from ethfixtures.suite.inputs.fetching import release_url
from tests.runs import invoke, run_command, state_test, write


class Releases(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        kind = self.path.split("/")[1]
        body = b"<html>Sign in</html>" if kind == "page" else self.server.archive
        self.send_response({"moved": 302, "absent": 404}.get(kind, 200))
        self.send_header("Location", "/storage/blob?signature=1")
        if kind != "unsized":
            self.send_header("Content-Length", 2**40 if kind == "huge" else len(body))
        self.end_headers()
        self.wfile.write(body[:-20] if kind in ("cut", "unsized") else body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(here, monkeypatch):
    monkeypatch.setenv("ETHFIXTURES_CACHE", "cache")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    write("release/a.json", {"a": state_test()})
    with HTTPServer(("127.0.0.1", 0), Releases) as server:
        server.archive = Path(shutil.make_archive("made", "gztar", "release")).read_bytes()
        server.requests = 0
        server.url = f"http://127.0.0.1:{server.server_port}/{{}}/fixtures.tar.gz".format
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        yield server
        server.shutdown()
        thread.join()


def cached():
    return [path for path in Path("cache").rglob("*") if path.is_file()]


def test_a_release_is_fetched_once_through_a_redirect_and_runs(server):
    first = invoke("fetch", server.url("moved"))
    assert f"{len(server.archive):,} bytes" in first.stderr
    checksum = hashlib.sha256(server.archive).hexdigest()
    assert invoke("fetch", server.url("moved"), "--sha256", checksum).stdout == first.stdout
    assert server.requests == 2
    invoke("fetch", server.url("moved"), "--refresh")
    assert server.requests == 4
    assert [f"{path}\n" for path in cached()] == [first.stdout]
    assert run_command(first.stdout.strip()).statuses == ["pass"]


@pytest.mark.parametrize(
    ("kind", "arguments", "cause"),
    [
        ("absent", [], "404"),
        ("cut", [], "ended after"),
        ("unsized", [], "not a whole archive"),
        ("huge", [], "limit"),
        ("page", [], "not a whole archive"),
        ("sound", ["--sha256", "00"], "SHA-256"),
    ],
)
def test_a_failed_download_leaves_nothing(server, kind, arguments, cause):
    done = invoke("fetch", server.url(kind), *arguments)
    assert done.exit_code == 1
    assert cause in done.stderr
    assert not cached()


def test_a_failed_refresh_keeps_the_old_archive(server):
    invoke("fetch", server.url("sound"))
    archive, server.archive = server.archive, b"gone"
    assert invoke("fetch", server.url("sound"), "--refresh").exit_code == 1
    assert [path.read_bytes() for path in cached()] == [archive]


def test_only_web_addresses_are_fetched(server, here):
    done = invoke("fetch", (here / "made.tar.gz").as_uri())
    assert done.exit_code == 1
    assert "only http and https" in done.stderr


@pytest.mark.parametrize(
    ("tag", "repository", "asset"),
    [
        ("tests@v21.0.2", "execution-specs", "tests%40v21.0.2/fixtures"),
        ("v21.0.2", "execution-specs", "tests%40v21.0.2/fixtures"),
        ("tests-zkevm@v0.5.0", "execution-specs", "tests-zkevm%40v0.5.0/fixtures_zkevm"),
        ("v5.4.0", "execution-spec-tests", "v5.4.0/fixtures_develop"),
        ("benchmark@v0.0.7", "execution-spec-tests", "benchmark%40v0.0.7/fixtures_benchmark"),
    ],
)
def test_tags_lead_to_their_assets(tag, repository, asset):
    url = f"https://github.com/ethereum/{repository}/releases/download/{asset}.tar.gz"
    assert release_url(tag) == url
