"""Roots across blocks and reorganisations."""

from attrs import evolve
from hypothesis import given

from ethfixtures import Scheme, dumps, loads
from ethfixtures.strategies import blockchain_tests
from ethfixtures.verifiers.filling.api import fill
from properties.support import ETHEREUM, assert_passes, on_any, times
from tests.state.reference import state_root


@times(0.7)
@given(on_any(ETHEREUM, blockchain_tests, branches=True, max_blocks=5))
def test_the_head_s_state_owes_nothing_to_the_variant_or_to_side_branches(test):
    by_hash = {block.header.hash: block for block in test.blocks}
    assert by_hash[test.last_block_hash].header.state_root == state_root(test.post_state)
    assert_passes(test, schemes=Scheme)

    line, position = [], test.last_block_hash
    while position in by_hash:
        line.insert(0, by_hash[position])
        position = line[0].header.parent_hash
    assert_passes(evolve(test, blocks=tuple(line)))


@times(0.3)
@given(on_any(ETHEREUM, blockchain_tests, branches=True))
def test_writing_and_refilling_change_nothing(test):
    (loaded,) = loads(dumps(test))
    assert fill(loaded) == loaded == test
