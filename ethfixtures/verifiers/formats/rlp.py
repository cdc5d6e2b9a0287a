"""RLP tests: the codec that reads every transaction and block, against published vectors."""

from ethfixtures.models.rlp import RlpTest, RlpValue
from ethfixtures.verifiers.claims.values import compare
from ethfixtures.verifiers.results import Mismatch, Status, Verdict
from ethfixtures.wire.decoding import DecodeError, TooDeepError, Tree, decode
from ethfixtures.wire.encoding import encode_bytes, encode_integer, encode_list, minimal_bytes


def verify_rlp(test: RlpTest) -> Verdict:
    """The value must encode to the bytes and decode back, or the bytes be as valid as claimed."""
    try:
        tree, error = decode(test.encoded), None
    except DecodeError as fault:
        tree, error = None, fault
    except TooDeepError as refusal:
        return Verdict(status=Status.UNSUPPORTED, reason=str(refusal))
    if isinstance(test.value, str):
        holds = test.value == ("INVALID" if error else "VALID")
        found = f"INVALID ({error})" if error else "VALID"
        return Verdict(mismatches=() if holds else (Mismatch("in", test.value, found),))
    return Verdict(
        mismatches=compare("out", test.encoded, _encode(test.value))
        + compare("in", _as_tree(test.value), error or tree)
    )


def _encode(value: RlpValue) -> bytes:
    if isinstance(value, tuple):
        return encode_list([_encode(item) for item in value])
    return encode_bytes(value) if isinstance(value, bytes) else encode_integer(value)


def _as_tree(value: RlpValue) -> Tree:
    if isinstance(value, tuple):
        return [_as_tree(item) for item in value]
    return value if isinstance(value, bytes) else minimal_bytes(value)
