"""What the loader reads only once must not leak from one test to another."""

import copy
import json
import pickle

import pytest

from ethfixtures import loads
from tests.models.samples import ROOT, SENDER, load_one, state

BLOBS = {"Cancun": {"target": "0x01", "max": "0x02", "baseFeeUpdateFraction": "0x03"}}


def sample():
    test = state() | {"config": {"blobSchedule": BLOBS}}
    test["pre"][SENDER]["storage"] = {}
    test["env"]["blockHashes"] = {"0": ROOT}
    return test


@pytest.mark.parametrize(
    "shared",
    [
        lambda test: test.pre[b"\xab" * 20].storage,
        lambda test: test.env.block_hashes,
        lambda test: test.config.blob_schedule,
    ],
)
def test_what_is_shared_cannot_be_written(shared):
    mapping = shared(load_one(sample()))
    before = dict(mapping)
    for write in (lambda: mapping.update({1: 2}), lambda: mapping.__setitem__(1, 2), mapping.clear):
        with pytest.raises(TypeError, match="read-only"):
            write()
    assert shared(load_one(sample())) == before
    assert pickle.loads(pickle.dumps(mapping)) == copy.deepcopy(mapping) == before
    assert (mapping | {1: 2})[1] == 2


def test_what_can_be_written_is_not_shared():
    first = load_one(sample())
    for mapping in first.pre, first.post, first.info:
        mapping.clear()
    fresh = load_one(sample())
    assert fresh.pre and fresh.post and fresh.info


@pytest.mark.parametrize(("sound", "unsound"), [(1, True), (2**60, 2.0**60)])
def test_a_value_is_not_taken_for_an_equal_one_in_the_test_before(sound, unsound):
    tests = {"a": state(), "b": state()}
    tests["a"]["env"]["currentNumber"], tests["b"]["env"]["currentNumber"] = sound, unsound
    first, second = loads(json.dumps(tests))
    assert first.env.number == sound
    assert second.reason.startswith("env.currentNumber: ")
