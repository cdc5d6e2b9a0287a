import json
import os
import pickle
import shutil
import tarfile
from pathlib import Path
from unittest.mock import Mock

import pytest

from ethfixtures.suite.inputs.loading import load, load_source
from ethfixtures.suite.inputs.source import Limits
from ethfixtures.suite.inputs.sources import find_sources, with_content
from tests.models.samples import state
from tests.samples import FIXTURES

ENGINE = FIXTURES / "engine"
FORMATS = ["gztar", "xztar", "zip", "tar"]


@pytest.fixture
def tree(tmp_path):
    root = tmp_path / "tree"
    for name in ("b.json", "a/z.json", "a/._z.json", "a/notes.txt", "c/d/e.json"):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(json.dumps({Path(name).stem: state()}))
    return root


def packed(folder, kind):
    return Path(shutil.make_archive(str(folder), kind, folder)) if kind else folder


def test_a_folder_is_walked_in_order_and_links_do_not_loop(tree):
    (tree / "c/up").symlink_to(tree)
    (tree / "self.json").symlink_to("self.json")
    os.mkfifo(tree / "pipe.json")
    *tests, pipe, link = load(tree)
    assert [test.name for test in tests] == ["z", "b", "e"]
    assert pipe.reason == "not a regular file"
    assert link.reason.startswith("cannot be read")


def test_a_missing_file_is_a_value(tmp_path):
    (fault,) = load(tmp_path / "absent.json")
    assert "No such file" in fault.reason


@pytest.mark.parametrize("kind", [None, *FORMATS])
def test_skipped_files_are_listed_unread(tree, kind):
    root = packed(tree, kind)
    sources = list(find_sources(root, lambda path: path.endswith(("/e.json", "/b.json"))))
    found = {source.path.removeprefix(f"{root}/"): source.skipped for source in sources}
    assert found == {"a/z.json": False, "b.json": True, "c/d/e.json": True}
    assert all(source.content is None for source in sources if source.skipped)
    assert [test.name for source in sources for test in load_source(source)] == ["z"]


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize("share", [0, 0.1, 0.25, 0.5])
def test_a_truncated_archive_is_reported(tree, kind, share):
    archive = packed(tree, kind)
    archive.write_bytes(archive.read_bytes()[: int(archive.stat().st_size * share)])
    last = list(load(archive))[-1]
    assert (last.format, last.path) == ("malformed", str(archive))


@pytest.mark.parametrize("kind", [None, *FORMATS])
def test_the_limit_on_file_size(tree, kind):
    faults = list(load(packed(tree, kind), limits=Limits(file_size=100)))
    assert ["over the limit of 100" in fault.reason for fault in faults] == [True] * 3


@pytest.mark.parametrize("kind", FORMATS)
def test_the_limit_on_unpacked_size(tree, kind):
    *_, last = load(packed(tree, kind), limits=Limits(unpacked_size=2000))
    assert "more than the limit of 2,000" in last.reason


@pytest.mark.parametrize("kind", [None, *FORMATS])
def test_groups_travel_with_their_tests(tmp_path, kind):
    folder = tmp_path / "release"
    shutil.copytree(ENGINE / "pre_alloc", folder / "pre_alloc")
    (folder / "deep").mkdir()
    shutil.copy(ENGINE / "shared_genesis.json", folder / "deep")
    (source,) = find_sources(packed(folder, kind))
    sent = pickle.dumps(with_content(source))
    shutil.rmtree(folder)
    groups = [test.group for test in load_source(pickle.loads(sent))]
    assert groups == [test.group for test in load(ENGINE / "shared_genesis.json")]
    assert groups[0].pre


def test_a_missing_group_is_named(tmp_path):
    test, *_ = load(shutil.copy(ENGINE / "shared_genesis.json", tmp_path))
    assert test.reason.startswith("preHash: 'pre_alloc/0x")


def test_a_stream_is_read_once_and_the_nearest_group_wins_wherever_it_lies(tmp_path, monkeypatch):
    [group] = (ENGINE / "pre_alloc").iterdir()
    archive = tmp_path / "release.tar.gz"
    with tarfile.open(archive, "w:gz") as opened:
        opened.add(FIXTURES / "state/add.json", f"pre_alloc/{group.name}")
        opened.add(ENGINE / "shared_genesis.json", "x/deep/test.json")
        opened.add(group, f"x/pre_alloc/{group.name}")
        opened.add(FIXTURES / "state/add.json", "x/state.json")
    openings = Mock(wraps=tarfile.open)
    monkeypatch.setattr(tarfile, "open", openings)
    monkeypatch.setattr("ethfixtures.suite.inputs.archives._HELD_IN_MEMORY", 1)
    plain, engine = find_sources(archive)
    assert (plain.groups, engine.groups) == ({}, {group.stem: group.read_bytes()})
    assert engine.content == (ENGINE / "shared_genesis.json").read_bytes()
    assert openings.call_count == 1


def test_engine_x_tests_before_the_damage_are_kept(tmp_path):
    archive = tmp_path / "release.tar.gz"
    with tarfile.open(archive, "w:gz") as opened:
        opened.add(ENGINE / "shared_genesis.json", "test.json")
        opened.add(ENGINE / "pre_alloc", "pre_alloc")
        opened.add(FIXTURES / "blockchain", "rest")
    archive.write_bytes(archive.read_bytes()[:-5000])
    *_, test, last = load(archive)
    assert test.group.pre
    assert (last.format, last.path) == ("malformed", str(archive))


def test_a_wrong_checksum_is_reported(tree):
    content = bytearray((archive := packed(tree, "gztar")).read_bytes())
    content[-6] ^= 1
    archive.write_bytes(content)
    assert "CRC" in list(load(archive))[-1].reason
