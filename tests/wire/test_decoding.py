"""Each fault gets its own name, and no other."""

import pickle

import pytest
import rlp

from ethfixtures.models.rejections import Rejection
from ethfixtures.wire.block import decode_block
from ethfixtures.wire.decoding import MAX_DEPTH, DecodeError, TooDeepError, decode
from ethfixtures.wire.encoding import encode_list
from ethfixtures.wire.header import Header, encode_header
from ethfixtures.wire.transaction_decoding import decode_transaction

ADDRESS = b"\xaa" * 20
LEGACY = [1, 2, 21000, ADDRESS, 3, b"", 27, 4, 5]
DYNAMIC = [1, 1, 2, 3, 21000, ADDRESS, 3, b"", [], 0, 4, 5]
AUTHORIZATION = [1, ADDRESS, 0, 0, 4, 5]
HEADER = rlp.decode(encode_header(Header()))


def put(items, index, value):
    return [*items[:index], value, *items[index + 1 :]]


def typed(kind, items):
    return bytes([kind]) + rlp.encode(items)


def set_code(authorization):
    return typed(4, [*DYNAMIC[:9], [authorization], *DYNAMIC[9:]])


def with_raw_item(items, index, raw):
    return encode_list(put([rlp.encode(item) for item in items], index, raw))


def nested(depth):
    raw = b""
    for _ in range(depth):
        raw = encode_list([raw])
    return raw


def faults(decoder, raw):
    with pytest.raises(DecodeError) as caught:
        decoder(raw)
    return {reason.name for reason in caught.value.reasons}


@pytest.mark.parametrize(
    ("raw", "names"),
    [
        (b"", "RLP_ERROR_EOF"),
        (b"\x02", "RLP_ERROR_EOF"),
        (rlp.encode(LEGACY) + b"\0", "RLP_ERROR_SIZE"),
        (rlp.encode(LEGACY)[:-1], "RLP_ERROR_SIZE RLP_ERROR_EOF"),
        (typed(0, LEGACY), "TYPE_NOT_SUPPORTED"),
        (typed(5, DYNAMIC), "TYPE_NOT_SUPPORTED"),
        (rlp.encode(typed(2, DYNAMIC)), "RLP_INVALID_HEADER TYPE_NOT_SUPPORTED"),
        (rlp.encode(LEGACY[1:]), "RLP_TOO_FEW_ELEMENTS"),
        (typed(1, DYNAMIC), "RLP_TOO_MANY_ELEMENTS"),
        (rlp.encode(put(LEGACY, 0, 2**64)), "NONCE_OVERFLOW"),
        (rlp.encode(put(LEGACY, 0, 2**256)), "NONCE_OVERFLOW RLP_INVALID_NONCE"),
        (rlp.encode(put(LEGACY, 7, 2**256)), "INVALID_SIGNATURE_VRS RLP_INVALID_SIGNATURE_R"),
        (rlp.encode(put(LEGACY, 8, 2**256)), "INVALID_SIGNATURE_VRS RLP_INVALID_SIGNATURE_S"),
        (rlp.encode(put(LEGACY, 1, b"\0\1")), "RLP_LEADING_ZEROS_GASPRICE"),
        (typed(2, put(DYNAMIC, 3, b"\0\1")), "RLP_LEADING_ZEROS_BASEFEE"),
        (rlp.encode(put(put(LEGACY, 2, []), 3, b"\1")), "RLP_INVALID_GASLIMIT ADDRESS_TOO_SHORT"),
        (rlp.encode(put(LEGACY, 3, [])), "RLP_INVALID_TO"),
        (rlp.encode(put(LEGACY, 4, 2**256)), "VALUE_OVERFLOW RLP_INVALID_VALUE"),
        (
            with_raw_item(LEGACY, 0, b"\x81\1"),
            "RLP_LEADING_ZEROS_NONCE_SIZE RLP_NON_CANONICAL_SIZE",
        ),
        (
            b"\2" + with_raw_item(DYNAMIC, 7, b"\xb8\1\xff"),
            "RLP_LEADING_ZEROS_DATA_SIZE RLP_NON_CANONICAL_SIZE",
        ),
        (with_raw_item(LEGACY, 4, b"\x81\1"), "RLP_NON_CANONICAL_SIZE"),
        (with_raw_item(LEGACY, 5, nested(5000)), "RLP_INVALID_DATA"),
        (
            typed(2, put(DYNAMIC, 8, [[ADDRESS, [b"\1"]]])),
            "RLP_INVALID_ACCESS_LIST_STORAGE_TOO_SHORT",
        ),
        (typed(2, put(DYNAMIC, 8, [[ADDRESS]])), "RLP_INVALID_FIELD"),
        (typed(3, [DYNAMIC, [], [], []]), "TYPE_3_TX_WITH_FULL_BLOBS"),
        (set_code(AUTHORIZATION[1:]), "TYPE_4_INVALID_AUTHORIZATION_FORMAT"),
        (set_code(put(AUTHORIZATION, 1, b"")), "TYPE_4_INVALID_AUTHORIZATION_FORMAT"),
        (
            set_code(put(AUTHORIZATION, 3, 256)),
            "TYPE_4_INVALID_AUTHORIZATION_FORMAT TYPE_4_INVALID_AUTHORITY_SIGNATURE",
        ),
        (typed(0x16, [DYNAMIC, b"\1", 0, 1, 1]), "INVALID_FEE_PAYER"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_transaction_faults(raw, names):
    assert faults(decode_transaction, raw) == set(names.split())


@pytest.mark.parametrize(
    ("block", "names"),
    [
        (b"text", ""),
        ([HEADER, []], "INCORRECT_BLOCK_FORMAT"),
        ([HEADER[:14], [], []], "INCORRECT_BLOCK_FORMAT"),
        ([[*HEADER, 7, 0, 0], [], []], "INCORRECT_BLOCK_FORMAT"),
        ([put(HEADER, 11, 2**64), [], []], "RLP_INVALID_FIELD_OVERFLOW_64"),
        ([HEADER, [], [put(HEADER, 2, b"")]], ""),
        ([HEADER, [rlp.encode(LEGACY)], []], "TYPE_NOT_SUPPORTED"),
        ([HEADER, [LEGACY, put(LEGACY, 0, 2**64)], []], "NONCE_OVERFLOW"),
        ([HEADER, [], [], b""], "RLP_WITHDRAWALS_NOT_READ"),
        ([HEADER, [], [], [[0, 0, ADDRESS[1:], 1]]], "RLP_INVALID_ADDRESS"),
        ([HEADER, [], [], [[0, 0, ADDRESS, 2**64]]], "RLP_INVALID_FIELD_OVERFLOW_64"),
    ],
)
def test_block_faults(block, names):
    assert faults(decode_block, rlp.encode(block)) == {"RLP_STRUCTURES_ENCODING", *names.split()}


def test_a_set_code_transaction_without_a_recipient_is_left_to_validation():
    assert decode_transaction(typed(4, [*put(DYNAMIC, 5, b"")[:9], [], 0, 4, 5])).to is None


def test_nesting_is_read_up_to_the_limit():
    assert rlp.encode(decode(nested(MAX_DEPTH))) == nested(MAX_DEPTH)
    with pytest.raises(TooDeepError):
        decode(nested(MAX_DEPTH + 1))


def test_an_error_survives_pickling():
    error = pickle.loads(pickle.dumps(DecodeError("too short", [Rejection.RLP_ERROR_EOF])))
    assert (str(error), error.reasons) == ("too short", {Rejection.RLP_ERROR_EOF})
