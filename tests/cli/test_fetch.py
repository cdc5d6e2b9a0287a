import hashlib
import json
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from io import BytesIO
from pathlib import Path
from urllib.parse import unquote
from urllib.request import Request

import pytest

from ethfixtures.suite.inputs import fetching
from ethfixtures.suite.inputs.fetching import _Redirects, fetch, release_urls
from tests.runs import invoke, run_command, state_test, write


class Releases(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        self.server.authorizations.append(self.headers["Authorization"])
        kind = self.path.split("/")[1]
        body = b"<html>Sign in</html>" if kind == "page" else self.server.archive
        if "/matching-refs/" in self.path:
            tags = ["v9.0.0", "v21.0.3", "v21.0.10", "v22.0.0-rc1"]
            prefix = unquote(self.path.partition("/tags/")[2])
            body = json.dumps([{"ref": f"refs/tags/{prefix}{tag}"} for tag in tags]).encode()
        elif "/execution-spec-tests/" in self.path and "devnet" in self.path:
            kind = "absent"
        self.server.paths.append(self.path)
        self.send_response({"moved": 302, "absent": 404, "busy": 429, "barred": 403}.get(kind, 200))
        self.send_header("Location", self.server.location)
        if kind == "busy":
            self.send_header("Retry-After", "60")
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
        server.requests, server.authorizations, server.paths = 0, [], []
        server.location = "/storage/blob?signature=1"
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
        ("barred", [], "403"),
        ("busy", [], "429: Too Many Requests (Retry-After: 60)"),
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


def test_a_redirect_to_another_scheme_is_refused(server):
    server.location = server.url("sound").replace("http", "ftp")
    done = invoke("fetch", server.url("moved"))
    assert done.exit_code == 1
    assert "a redirect from http to ftp://" in done.stderr


def test_a_redirect_may_gain_encryption_but_not_lose_it(server):
    plain = server.url("sound")
    secure = plain.replace("http", "https")
    assert _Redirects().redirect_request(Request(plain), BytesIO(), 302, "", {}, secure)
    with pytest.raises(ValueError, match="from https to http:"):
        _Redirects().redirect_request(Request(secure), BytesIO(), 302, "", {}, plain)


def test_credentials_go_with_the_first_request_only_and_do_not_name_the_archive(server):
    server.location = server.url("sound")
    path = fetch(server.url("moved").replace("//", "//me:p%40ss@"))
    assert server.authorizations == ["Basic bWU6cEBzcw==", None]
    assert fetch(server.url("moved")) == path


def test_a_message_shows_no_secret(server):
    done = invoke("fetch", server.url("absent").replace("//", "//me:secret@") + "?key=a secret")
    assert f"{server.url('absent')}: HTTP Error 404" in done.stderr
    assert "secret" not in done.stderr


def test_two_fetches_at_once_leave_one_whole_archive(server):
    both = threading.Barrier(2, timeout=60)

    def meet(received, total):
        if received == total:
            both.wait()

    with ThreadPoolExecutor(2) as pool:
        paths = set(pool.map(lambda url: fetch(url, progress=meet), [server.url("sound")] * 2))
    assert paths == set(cached())
    assert [path.read_bytes() for path in paths] == [server.archive]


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
        ("21.0.3", "execution-specs", "tests%40v21.0.3/fixtures"),
        ("tests%40v21.0.3", "execution-specs", "tests%40v21.0.3/fixtures"),
        ("stable@v5.4.0", "execution-spec-tests", "v5.4.0/fixtures_stable"),
        ("develop@latest", "execution-spec-tests", "v5.4.0/fixtures_develop"),
        ("v5.4.0", "execution-spec-tests", "v5.4.0/fixtures_develop"),
        ("benchmark@v0.0.7", "execution-spec-tests", "benchmark%40v0.0.7/fixtures_benchmark"),
    ],
)
def test_tags_lead_to_their_assets(tag, repository, asset):
    url = f"https://github.com/ethereum/{repository}/releases/download/{asset}.tar.gz"
    assert release_urls(tag)[0] == url


@pytest.fixture
def github(server, monkeypatch):
    for name in ("_DOWNLOADS", "_API"):
        monkeypatch.setattr(fetching, name, f"http://127.0.0.1:{server.server_port}/sound")
    return server


@pytest.mark.parametrize(
    ("release", "asset"),
    [("latest", "tests%40v21.0.10/fixtures"), ("bal@latest", "tests-bal%40v21.0.10/fixtures_bal")],
)
def test_the_latest_release_is_the_highest_version_and_is_cached_as_that(github, release, asset):
    path = invoke("fetch", release).stdout
    assert github.paths[1:] == [f"/sound/execution-specs/releases/download/{asset}.tar.gz"]
    assert invoke("fetch", asset.partition("/")[0]).stdout == path
    assert github.requests == 2


def test_a_title_is_found_in_whichever_repository_has_it(github):
    path = fetch("glamsterdam-devnet@v8.1.4")
    assert github.paths[-1] == (
        "/sound/execution-specs/releases/download/"
        "tests-glamsterdam-devnet%40v8.1.4/fixtures_glamsterdam-devnet.tar.gz"
    )
    assert fetch("glamsterdam-devnet@v8.1.4") == path
    assert github.requests == 2
