"""Downloading a release into the cache."""

import hashlib
import http.client
import os
import re
import string
import tempfile
from base64 import b64encode
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import IO
from urllib.error import HTTPError
from urllib.parse import quote, unquote, unquote_to_bytes, urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

import msgspec
from platformdirs import user_cache_path

from ethfixtures.suite.inputs.source import ARCHIVE_SUFFIXES
from ethfixtures.suite.inputs.sources import find_sources

LARGEST_DOWNLOAD = 16 * 2**30

_PATIENCE = 60  # Seconds without a byte.

_DOWNLOADS = "https://github.com/ethereum"
_API = "https://api.github.com/repos/ethereum"
# Releases moved to the first from the second, which is archived.
_CURRENT, _ARCHIVED = "execution-specs", "execution-spec-tests"
_LAST_ARCHIVED = "v5.4.0"


class FetchError(Exception):
    """A release could not be had. Nothing was left in the cache."""


def release_urls(release: str, asset: str | None = None) -> list[str]:
    """Where a release may be, the likelier place first. Only `latest` has to ask the network."""
    if "://" in release:
        return [release]
    series, _, version = unquote(release.strip()).rpartition("@")
    version = re.sub(r"^[vV]?(?=\d)", "v", version)
    series = series or ("develop" if re.match(r"v[0-5]\.", version) else "tests")
    name = series.removeprefix("tests-")
    if series in ("stable", "develop"):
        places = [(_ARCHIVED, _LAST_ARCHIVED if version == "latest" else version)]
    else:
        prefix = "tests@" if series == "tests" else f"tests-{name}@"
        places = [(_CURRENT, prefix + (_latest(prefix) if version == "latest" else version))]
        # A release's title is its tag less `tests-`, and so looks like a tag from before the move.
        if not series.startswith("tests") and version != "latest":
            places.insert(0, (_ARCHIVED, f"{series}@{version}"))
    file = asset or ("fixtures.tar.gz" if series == "tests" else f"fixtures_{name}.tar.gz")
    return [
        f"{_DOWNLOADS}/{repository}/releases/download/{quote(tag, '')}/{quote(file, '')}"
        for repository, tag in places
    ]


class _Reference(msgspec.Struct):
    ref: str


def _latest(prefix: str) -> str:
    """The highest version tagged. GitHub's own "latest" may be of any series in the repository."""
    url = f"{_API}/{_CURRENT}/git/matching-refs/tags/{quote(prefix, '')}"
    with build_opener(_Redirects).open(url, timeout=_PATIENCE) as response:
        references = msgspec.json.decode(response.read(2**24), type=list[_Reference])
    versions = (each.ref.removeprefix(f"refs/tags/{prefix}") for each in references)
    final = [each for each in versions if re.fullmatch(r"v\d+(\.\d+)*", each)]
    if not final:
        raise ValueError(f"no tag of {_CURRENT} begins with {prefix}")
    return max(final, key=lambda version: [int(part) for part in version[1:].split(".")])


def fetch(
    release: str,
    *,
    asset: str | None = None,
    cache: str | os.PathLike[str] | None = None,
    sha256: str | None = None,
    refresh: bool = False,
    progress: Callable[[int, int | None], object] = lambda received, total: None,
) -> Path:
    """The archive of a release, given by tag or URL, downloaded unless the cache has it."""
    folder = cache or os.environ.get("ETHFIXTURES_CACHE") or user_cache_path("ethfixtures")
    tried: list[str] = []
    try:
        targets = {url: _target(folder, url) for url in release_urls(release, asset)}
        for url in sorted(targets, key=lambda url: not targets[url].exists()):
            target = targets[url]
            tried.append(url)
            try:
                if refresh or not target.exists() or (sha256 and _sha256(target) != sha256.lower()):
                    _store(_request(url), target, sha256, progress)
                break
            except HTTPError as error:
                if error.code != 404 or len(tried) == len(targets):
                    raise
    except (OSError, ValueError, http.client.HTTPException, msgspec.DecodeError) as error:
        places = " or ".join(map(_without_secrets, tried or [release]))
        raise FetchError(f"cannot fetch {places}: {_cause(error)}") from error
    return target


def _target(folder: str | os.PathLike[str], url: str) -> Path:
    key = hashlib.sha256(_request(url).full_url.encode()).hexdigest()[:16]
    return Path(folder, key, _file_name(url))


def _request(url: str) -> Request:
    """Urllib would take `user:password@` for part of the host, and refuses a space."""
    parts = urlsplit(url)
    credentials, _, host = parts.netloc.rpartition("@")
    path, query = (quote(each, safe=string.punctuation) for each in (parts.path, parts.query))
    request = Request(parts._replace(netloc=host, path=path, query=query).geturl())
    if credentials:
        user, _, password = credentials.partition(":")
        token = b64encode(unquote_to_bytes(f"{user}:{password}")).decode()
        request.add_unredirected_header("Authorization", f"Basic {token}")
    return request


def _without_secrets(url: str) -> str:
    """Messages end up in CI logs, and a query may be a signature or a token."""
    return re.sub(r"(?<=://)[^/]*@|\?.*", "", url)


def _cause(error: Exception) -> str:
    """GitHub answers too many requests with 403 or 429, and may say how long to wait."""
    if isinstance(error, HTTPError) and (wait := error.headers.get("Retry-After")):
        return f"{error} (Retry-After: {wait})"
    return str(error)


class _Redirects(HTTPRedirectHandler):
    """Urllib by itself would also go on to ftp, and from https to http."""

    def redirect_request(
        self,
        req: Request,
        fp: IO[bytes],
        code: int,
        msg: str,
        headers: http.client.HTTPMessage,
        newurl: str,
    ) -> Request | None:
        if urlsplit(newurl).scheme not in ("https", req.type):
            fp.close()
            raise ValueError(f"a redirect from {req.type} to {_without_secrets(newurl)} is refused")
        return super().redirect_request(req, fp, code, msg, headers, newurl)


def _file_name(url: str) -> str:
    parts = urlsplit(url)
    name = re.sub(r"[^\w.@+-]", "_", unquote(parts.path).rpartition("/")[2])
    if parts.scheme not in ("http", "https"):
        raise ValueError("only http and https are fetched")
    if not name.endswith(ARCHIVE_SUFFIXES):
        raise ValueError(f"the name of a release ends in one of {', '.join(ARCHIVE_SUFFIXES)}")
    return name


def _store(
    request: Request,
    target: Path,
    sha256: str | None,
    progress: Callable[[int, int | None], object],
) -> None:
    """The archive gets its name only once it is whole and on disk."""
    with build_opener(_Redirects).open(request, timeout=_PATIENCE) as response:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
            partial = Path(scratch, target.name)
            with partial.open("wb") as file:
                _copy(response, file, progress)
                file.flush()
                os.fsync(file.fileno())
            if sha256 and (found := _sha256(partial)) != sha256.lower():
                raise ValueError(f"its SHA-256 is {found}, not {sha256}")
            # Without a length, a connection that is cut looks like one that has ended.
            if damage := _damage(partial, read_through=response.length is None):
                raise ValueError(f"what the server sent is not a whole archive: {damage}")
            partial.replace(target)


def _copy(
    response: http.client.HTTPResponse,
    file: IO[bytes],
    progress: Callable[[int, int | None], object],
) -> None:
    total, received = response.length, 0
    while chunk := response.read1(2**20):
        received += file.write(chunk)
        if max(received, total or 0) > LARGEST_DOWNLOAD:
            raise ValueError(f"it is larger than the limit of {LARGEST_DOWNLOAD >> 30} GiB")
        progress(received, total)
    if total is not None and received < total:
        raise ValueError(f"the download ended after {received:,} of {total:,} bytes")


def _damage(archive: Path, *, read_through: bool) -> str | None:
    """Why the archive cannot be read: up to its first member, or to its end."""
    sources = find_sources(archive, skip=lambda path: True)
    faults = (source.fault for source in islice(sources, None if read_through else 1))
    return next(filter(None, faults), None)


def _sha256(archive: Path) -> str:
    with archive.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
