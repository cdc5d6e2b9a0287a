"""The four storage variants against plain dictionaries and the `trie` package."""

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import Bundle, RuleBasedStateMachine, initialize, invariant, rule

from ethfixtures.models.account import Account
from ethfixtures.state.database import open_database
from ethfixtures.state.scheme import Scheme
from ethfixtures.wire.hashing import keccak
from tests.state.reference import after, change, state_root, stored_nodes, without_zeros


def clustered(size):
    """Numbers whose hashes share their first nibbles, so that tries grow extensions."""
    return sorted(range(3000), key=lambda number: keccak(number.to_bytes(size)))[:7]


ADDRESSES = [number.to_bytes(20) for number in (*clustered(20), 1, 2)]
# The hashes of the last two share eight nibbles, so their leaves can be embedded in a branch.
SLOTS = [*clustered(32), 0, 2**256 - 1, 40364, 105566]
addresses = st.sampled_from(ADDRESSES)
words = st.sampled_from([0, 0, 1, 0x7F, 0x80, 2**256 - 1])
accounts = st.builds(
    Account,
    nonce=st.sampled_from([0, 1, 2**64 - 1]),
    balance=words,
    code=st.binary(max_size=2),
    storage=st.dictionaries(st.sampled_from(SLOTS), words),
    extra=st.sampled_from([0, 2**63]),
)


class Variants(RuleBasedStateMachine):
    versions = Bundle("versions")

    @initialize(pre=st.dictionaries(addresses, accounts))
    def open(self, pre):
        self.expected = {address: without_zeros(account) for address, account in pre.items()}
        self.databases = [open_database(pre, scheme) for scheme in Scheme]

    @rule(
        writes=st.dictionaries(addresses, st.tuples(st.none() | accounts, st.booleans())),
        random=st.randoms(use_true_random=True),
    )
    def commit(self, writes, random):
        for address, write in writes.items():
            self.expected = after(self.expected, address, *write)
        changes = [change(address, *write) for address, write in writes.items()]
        for database in self.databases:
            assert database.commit(random.sample(changes, len(changes))) == database.root

    @rule(target=versions)
    def mark(self):
        return self.expected, [database.mark() for database in self.databases]

    @rule(version=versions)
    def restore(self, version):
        self.expected, marks = version
        for database, mark in zip(self.databases, marks, strict=True):
            database.restore(mark)

    @rule(address=addresses, account=st.none() | accounts)
    def write_to_a_branch(self, address, account):
        expected = after(self.expected, address, account)
        root = state_root(expected)
        for database in self.databases:
            branch = database.branch()
            assert branch.commit([change(address, account)]) == root
            assert branch.accounts() == expected
            assert branch.holds(self.expected) == (expected == self.expected)

    @invariant()
    def every_variant_holds_the_expected_state(self):
        root = state_root(self.expected)
        for database in self.databases:
            assert database.root == root
            assert database.accounts() == self.expected
            assert database.holds(self.expected)
            database.check_snapshot()
            for address in ADDRESSES:
                stored = database.account(address)
                assert (stored is not None) == (address in self.expected)
                if stored is not None:
                    read = {slot: database.storage(address, stored, slot) for slot in SLOTS}
                    assert read == dict.fromkeys(SLOTS, 0) | self.expected[address].storage

    @invariant()
    def the_path_store_holds_exactly_the_live_nodes(self):
        live = stored_nodes(open_database(self.expected, Scheme.PATH_TRIE).store.table)
        for database in self.databases:
            if database.scheme.startswith("path"):
                assert stored_nodes(database.store.table) == live


TestVariants = Variants.TestCase
TestVariants.settings = settings(stateful_step_count=14)
