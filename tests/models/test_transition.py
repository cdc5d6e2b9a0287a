from ethfixtures.models.account import Account
from ethfixtures.models.converter import structure, unstructure
from ethfixtures.models.transition import TransitionInput

ADDRESS = "0x" + "ab" * 20


def test_any_spelling_is_read_and_geths_is_written():
    transaction = {"nonce": "0x00", "to": "", "gas": 21000, "value": "0x01", "input": "0x"}
    account = {"balance": "10", "nonce": "0x00", "code": "0x", "storage": {"0x01": "0x02"}}
    given = {"alloc": {ADDRESS[2:]: account}, "txs": [transaction | {"hash": "0x"}]}
    found, unknown = structure(TransitionInput, given)
    assert found.alloc == {bytes.fromhex(ADDRESS[2:]): Account(balance=10, storage={1: 2})}
    assert unknown == ["txs[0].hash"]
    assert unstructure(found) == {
        "alloc": {ADDRESS: {"storage": {f"0x{1:064x}": f"0x{2:064x}"}, "balance": "0xa"}},
        "txs": [
            {"type": "0x0", "nonce": "0x0", "gas": "0x5208", "value": "0x1", "input": "0x"}
            | {"r": "0x0", "s": "0x0"}
        ],
    }
