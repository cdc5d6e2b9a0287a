"""Each variant keeps and reads what its name says, and notices damage to it."""

import pytest
from attrs import evolve

from ethfixtures.models.account import Account
from ethfixtures.state.database import open_database
from ethfixtures.state.errors import StorageError
from ethfixtures.state.scheme import Scheme
from ethfixtures.wire.hashing import keccak
from tests.state.reference import altered, change, state_root

CONTRACT = b"\x01" * 20
STRANGER = b"\xff" * 20
PRE = {bytes([number]) * 20: Account(balance=number) for number in range(12)} | {
    CONTRACT: Account(nonce=1, code=b"\x00", storage={slot: slot for slot in range(9)})
}
TRIE = [Scheme.HASH_TRIE, Scheme.PATH_TRIE]
SNAP = [Scheme.HASH_SNAP, Scheme.PATH_SNAP]


def read_everything(database):
    for address, account in PRE.items():
        stored = database.account(address)
        assert stored.balance == account.balance
        for slot, value in account.storage.items():
            assert database.storage(address, stored, slot) == value


def with_each_node_damaged(scheme, damage):
    database = open_database(PRE, scheme)
    nodes = database.store.table.entries()
    assert len(nodes) > 20
    for key, node in nodes.items():
        branch = database.branch()
        branch.store.table.put(key, damage(node))
        yield branch


node_damage = pytest.mark.parametrize(
    ("damage", "fault"), [(altered, "damaged"), (lambda node: None, "missing")]
)


@node_damage
@pytest.mark.parametrize("scheme", TRIE)
def test_reading_through_any_damaged_node_fails(scheme, damage, fault):
    for database in with_each_node_damaged(scheme, damage):
        with pytest.raises(StorageError, match=fault):
            read_everything(database)
        with pytest.raises(StorageError, match=fault):
            database.holds(PRE)


@node_damage
@pytest.mark.parametrize("scheme", SNAP)
def test_snap_reads_no_node_but_commits_through_them(scheme, damage, fault):
    for database in with_each_node_damaged(scheme, damage):
        read_everything(database)
        with pytest.raises(StorageError, match=fault):
            database.commit([change(address, account) for address, account in PRE.items()])


@pytest.mark.parametrize("scheme", SNAP)
@pytest.mark.parametrize(
    "damage",
    [lambda value: None, lambda value: value[:-1], lambda value: value[:-1] + b"\x55"],
    ids=["missing", "cut", "altered"],
)
def test_any_damaged_snapshot_entry_fails_the_check(scheme, damage):
    original = open_database(PRE, scheme)
    entries = original.snapshot.entries()
    assert len(entries) == 12 + 8
    for key, value in entries.items():
        database = original.branch()
        database.snapshot.put(key, damage(value))
        with pytest.raises(StorageError, match="the snapshot gives"):
            database.check_snapshot()
    original.check_snapshot()


@pytest.mark.parametrize("scheme", SNAP)
def test_slots_left_behind_in_the_snapshot_fail_the_check(scheme):
    database = open_database(PRE, scheme)
    key, value = max(database.snapshot.entries().items())
    database.commit([change(CONTRACT, None)])
    database.check_snapshot()
    database.snapshot.put(key, value)
    with pytest.raises(StorageError, match="does not exist"):
        database.check_snapshot()


@pytest.mark.parametrize("scheme", SNAP)
@pytest.mark.parametrize("encoding", [b"", b"\x01", b"\xc0", b"\xf8", b"\xc4\x01\x01\x01\xbf"])
def test_reading_a_snapshot_entry_that_is_no_account_fails(scheme, encoding):
    database = open_database({CONTRACT: Account()}, scheme)
    [key] = database.snapshot.entries()
    database.snapshot.put(key, encoding)
    with pytest.raises(StorageError, match="damaged"):
        database.account(CONTRACT)


@pytest.mark.parametrize("scheme", Scheme)
def test_missing_code_fails(scheme):
    database = open_database(PRE, scheme)
    database.preimages.put(keccak(b"\x00"), None)
    with pytest.raises(StorageError, match="missing"):
        database.code(database.account(CONTRACT).code_hash)


def test_nodes_are_keyed_by_hash_or_by_position():
    by_hash = open_database(PRE, Scheme.HASH_TRIE).store.table.entries()
    assert all(key == b"\xa0" + keccak(node.encode()) for key, node in by_hash.items())
    database = open_database(PRE, Scheme.PATH_TRIE)
    by_path = database.store.table
    assert keccak(by_path.get(b"A").encode()) == database.root
    storage_root = by_path.get(b"O" + keccak(CONTRACT).hex().encode())
    assert keccak(storage_root.encode()) == database.account(CONTRACT).storage_root


@pytest.mark.parametrize("scheme", Scheme)
@pytest.mark.parametrize(
    "difference",
    [
        {"nonce": 2},
        {"balance": 1},
        {"code": b""},
        {"extra": 1},
        {"storage": {}},
        {"storage": PRE[CONTRACT].storage | {1: 2}},
        {"storage": PRE[CONTRACT].storage | {99: 1}},
    ],
)
def test_holds_sees_a_difference_in_any_field(scheme, difference):
    database = open_database(PRE, scheme)
    assert database.holds(PRE)
    assert not database.holds(PRE | {CONTRACT: evolve(PRE[CONTRACT], **difference)})


@pytest.mark.parametrize("scheme", Scheme)
def test_holds_sees_extra_and_missing_accounts(scheme):
    database = open_database({CONTRACT: Account()}, scheme)
    for others in ([], [STRANGER], [CONTRACT, STRANGER]):
        assert not database.holds(dict.fromkeys(others, Account()))


@pytest.mark.parametrize("scheme", Scheme)
def test_restore_crosses_between_long_side_chains(scheme):
    database = open_database({}, scheme)
    genesis, heads = database.mark(), {}
    for address in (CONTRACT, STRANGER):
        database.restore(genesis)
        for nonce in range(1500):
            database.commit([change(address, Account(nonce))])
            heads[address] = database.mark()
    for address in (CONTRACT, STRANGER, CONTRACT):
        database.restore(heads[address])
        assert database.accounts() == {address: Account(1499)}


@pytest.mark.parametrize("scheme", Scheme)
def test_a_version_of_another_database_is_refused(scheme):
    database = open_database(PRE, scheme)
    with pytest.raises(ValueError, match="another database"):
        database.branch().restore(database.mark())


@pytest.mark.parametrize("scheme", Scheme)
def test_a_contract_that_tests_repeat_is_built_anew_once_it_differs(scheme):
    storage, address = dict.fromkeys(range(5), 1), bytes(20)
    accounts = {address: Account(code=b"\0", storage=storage)}
    first = open_database(accounts, scheme)
    storage[0] = 2  # The same object, changed by its owner.
    second = open_database(accounts, scheme)
    assert second.root == state_root(accounts) != first.root
    assert (first.accounts()[address].storage[0], second.accounts()) == (1, accounts)
