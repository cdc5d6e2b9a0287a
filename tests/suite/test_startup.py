"""What a run does differently so as to start quickly gives what the usual way would."""

import threading
from operator import attrgetter
from pathlib import Path

import pytest
from attrs import evolve, field, frozen

from ethfixtures.models.value import Plain
from ethfixtures.suite.matching import matcher_file
from ethfixtures.suite.workers.channel import channel_pair, readable
from tests.runs import python
from tests.samples import FIXTURES


def test_a_plain_run_imports_nothing_that_only_others_need():
    script = f"import sys, ethfixtures; ethfixtures.run({str(FIXTURES / 'state/add.json')!r})"
    imported = python("-c", f"{script}; print(*sys.modules)").stdout.split()
    assert "ethfixtures.suite.run" in imported
    unneeded = {"multiprocessing", "subprocess", "tempfile", "isal", "Crypto", "gmpy2", "rlp"}
    assert unneeded.isdisjoint(imported)


def test_the_default_rules_are_those_of_their_files_read_strictly():
    paths = sorted(Path(matcher_file.__file__).with_name("defaults").glob("*.toml"))
    rules = (rule for path in paths for rule in matcher_file.load_matcher(path).rules)
    assert matcher_file.default_matcher().rules == tuple(evolve(it, default=True) for it in rules)


def record_on(base):
    @frozen
    class Record(base):
        plain: int = 0
        ignored: int = field(default=0, eq=False, repr=False)
        unhashed: list = field(factory=list, hash=False)
        keyed: complex = field(default=0j, eq=attrgetter("real"))

    return Record


@pytest.mark.parametrize(
    "change", [{}, {"plain": 1}, {"ignored": 1}, {"unhashed": [1]}, {"keyed": 1j}, {"keyed": 1}]
)
def test_a_plain_record_compares_hashes_and_prints_as_attrs_would(change):
    def habits(record):
        first, second = record(), record(**change)
        return first == second, first != second, hash(first) == hash(second), first == ()

    ours, theirs = record_on(Plain), record_on(object)
    assert habits(ours) == habits(theirs)
    assert repr(ours(**change)) == repr(theirs(**change))


@pytest.mark.parametrize("size", [0, 1, 5 << 20])
def test_a_channel_carries_whole_messages_and_then_ends(size):
    ours, theirs = channel_pair()
    with ours, theirs:
        assert readable([ours], 0) == []
        sender = threading.Thread(target=theirs.send_bytes, args=(b"x" * size,))
        sender.start()
        assert ours.receive_bytes() == b"x" * size
        sender.join()
        sender = threading.Thread(target=theirs.pour, args=([b"x" * size],))
        sender.start()
        assert ours.receive_poured() == [b"x" * size]
        sender.join()
        theirs.sendall((9).to_bytes(8) + b"cut")
        theirs.close()
        assert readable([ours], 0) == [ours]
        with pytest.raises(EOFError):
            ours.receive_bytes()
