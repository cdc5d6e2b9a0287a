"""Damage to what a variant stores reaches the verdict of a state test."""

import pytest

import ethfixtures
from ethfixtures.engines.builtin import BuiltInEngine
from ethfixtures.state.scheme import Scheme
from tests.samples import FIXTURES
from tests.state.reference import altered

FIXTURE = FIXTURES / "state" / "add.json"


class DamagingEngine(BuiltInEngine):
    """Damages one entry of the pre-state, in the variants that have the table."""

    def __init__(self, table_of, position, damage):
        self.table_of, self.position, self.damage = table_of, position, damage

    def load(self, accounts, scheme):
        execute = super().load(accounts, scheme)
        [database] = execute.args
        if (table := self.table_of(database)) is not None:
            key, value = sorted(table.entries().items())[self.position]
            table.put(key, self.damage(value))
        return execute


def passing_variants(engine):
    [fixture] = ethfixtures.load(FIXTURE)
    results = ethfixtures.verify(fixture, schemes=Scheme, engine=engine)
    for result in results:
        assert result.status in ("pass", "fail") or "StorageError" in result.reason
    return {result.scheme for result in results if result.status == "pass"}


@pytest.mark.parametrize("position", range(3))  # A branch and the leaves of two accounts.
@pytest.mark.parametrize("damage", [altered, lambda node: None], ids=["altered", "missing"])
@pytest.mark.parametrize(("store", "other"), [("hash", "path"), ("path", "hash")])
def test_a_damaged_node_fails_the_variants_of_its_store(store, other, damage, position):
    def nodes(database):
        return database.store.table if database.scheme.startswith(store) else None

    engine = DamagingEngine(nodes, position, damage)
    assert passing_variants(engine) == {f"{other}/trie", f"{other}/snap"}


@pytest.mark.parametrize("position", range(2))
@pytest.mark.parametrize(
    "damage",
    [lambda value: value[:2] + b"\x07" + value[3:], lambda value: value[:-1], lambda value: None],
    ids=["nonce", "cut", "missing"],
)
def test_a_damaged_snapshot_entry_fails_the_snap_variants(damage, position):
    engine = DamagingEngine(lambda database: database.snapshot, position, damage)
    assert passing_variants(engine) == {"hash/trie", "path/trie"}
