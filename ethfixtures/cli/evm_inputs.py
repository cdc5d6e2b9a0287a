"""What `t8n` and `t9n` read: files or standard input, and transactions as JSON or as RLP."""

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from attrs import evolve

from ethfixtures.cli.evm_output import BAD_CONFIG, BAD_IO, BAD_JSON, NumberedError
from ethfixtures.cli.evm_rejections import UNSUPPORTED_TYPE, decoding_words, missing_recipient
from ethfixtures.forks.names import UnknownForkError
from ethfixtures.forks.schedule import Schedule, schedule_named
from ethfixtures.models import scalars
from ethfixtures.models.converter import structure
from ethfixtures.models.document import read_whole
from ethfixtures.models.keys import Keys
from ethfixtures.models.transition import TransitionInput, TransitionTransaction
from ethfixtures.wire import transaction as wire
from ethfixtures.wire.decoding import DecodeError, Sublist, concatenated, decode_item
from ethfixtures.wire.fields import Reader
from ethfixtures.wire.signing import is_secret_key, sign_transaction
from ethfixtures.wire.transaction import Authorization, Transaction
from ethfixtures.wire.transaction_decoding import read_transaction, transaction_type

Model = TypeVar("Model")
Sent = Transaction | str
"""A transaction, or why it does not decode."""

STDIN = "stdin"

_CAPS = ("chain_id", "max_fee_per_gas", "max_priority_fee_per_gas")
_REQUIRED = {
    wire.LEGACY: ("gas_price",),
    wire.ACCESS_LIST: ("chain_id", "gas_price"),
    wire.DYNAMIC_FEE: _CAPS,
    wire.BLOB: (*_CAPS, "max_fee_per_blob_gas", "blob_hashes"),
    wire.SET_CODE: (*_CAPS, "authorizations"),
    wire.FEE_DELEGATED: (*_CAPS, "fee_payer", "fee_payer_v", "fee_payer_r", "fee_payer_s"),
}
_WIDE_AMOUNT = re.compile("(value|gas price|max (priority )?fee per gas) is wider than 256 bits")


def schedule_of(fork: str, chain_id: int) -> Schedule:
    if chain_id < 0:
        raise NumberedError(BAD_CONFIG, f"the chain id {chain_id} is negative")
    try:
        return evolve(schedule_named(fork), chain_id=chain_id)
    except UnknownForkError as error:
        raise NumberedError(
            BAD_CONFIG, f"failed constructing chain configuration: {error}"
        ) from None


def read_file(model: type[Model] | Any, path: str, what: str) -> Model:
    return _parsed(model, _content(path, what), f"{what} file")


def read_stdin() -> TransitionInput:
    return _parsed(TransitionInput, sys.stdin.buffer.read(), STDIN)


def read_body(path: str) -> bytes:
    """A file of hex, with or without the quotes that make it JSON."""
    with _unmarshalling("txs file"):
        return scalars.data(_content(path, "txs").decode("utf-8-sig").strip().strip('"'))


def _content(path: str, what: str) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise NumberedError(BAD_IO, f"failed reading {what} file: {error}") from None


def _parsed(model: type[Model], content: bytes, what: str) -> Model:
    with _unmarshalling(what):
        return structure(model, read_whole(content))[0]


@contextmanager
def _unmarshalling(what: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise NumberedError(BAD_JSON, f"failed unmarshalling {what}: {error}") from None


def transactions_in(path: str, piped: TransitionInput, chain_id: int) -> list[Sent]:
    if path == STDIN and piped.body:
        return decoded(piped.body)
    if path.endswith(".rlp"):
        return decoded(read_body(path))
    listed: Iterable[TransitionTransaction] | None = piped.transactions
    if path != STDIN:
        listed = read_file(tuple[TransitionTransaction, ...], path, "txs")
    with _unmarshalling("txs"):
        return list(_signed(listed or (), chain_id))


def decoded(body: bytes) -> list[Sent]:
    """The items of an RLP list, as in a block."""
    try:
        whole = decode_item(next(concatenated(body), b""))
        if not isinstance(whole, Sublist):
            raise NumberedError(BAD_IO, "rlp: expected List")
        return list(map(_decoded, concatenated(whole.payload)))
    except DecodeError as error:
        raise NumberedError(BAD_IO, f"rlp: {error}") from None


def _decoded(encoded: bytes) -> Sent:
    item = decode_item(encoded)
    raw = encoded if isinstance(item, Sublist) else item
    kind, reader = transaction_type(raw), Reader()
    if isinstance(item, bytes) and (len(item) <= 1 or kind == wire.LEGACY):
        return "typed transaction too short" if len(item) <= 1 else UNSUPPORTED_TYPE
    try:
        transaction = read_transaction(reader, raw)
    except DecodeError as error:
        return decoding_words(error, raw)
    try:
        reader.finish()
    except DecodeError as error:
        # geth reads amounts of any width, and rejects the transaction later.
        if not all(map(_WIDE_AMOUNT.fullmatch, str(error).split("; "))):
            return decoding_words(error, raw)
    is_unsent = transaction.to is None and kind in (wire.BLOB, wire.SET_CODE)
    return missing_recipient(kind) if is_unsent else transaction


def _signed(listed: Iterable[TransitionTransaction], chain_id: int) -> Iterator[Transaction]:
    for index, given in enumerate(listed):
        if given.type not in _REQUIRED:
            raise ValueError(f"tx {index}: {UNSUPPORTED_TYPE}")
        if missing := [name for name in _REQUIRED[given.type] if getattr(given, name) is None]:
            keys = {each.name: each.key for each in Keys(TransitionTransaction).fields}
            raise ValueError(f"tx {index}: missing required field '{keys[missing[0]]}'")
        if None not in (given.v, given.y_parity) and given.type and given.v != given.y_parity:
            raise ValueError(f"tx {index}: 'v' and 'yParity' fields do not match")
        tx, key = _as_wire(given), given.secret_key
        if key is None or tx.v or tx.r or tx.s:
            yield tx
        elif not is_secret_key(key):
            raise ValueError(f"tx {index}: secretKey is no key of secp256k1")
        elif tx.type == wire.LEGACY:
            yield sign_transaction(tx.replace(chain_id=chain_id if given.protected else None), key)
        else:
            yield sign_transaction(tx.replace(chain_id=tx.chain_id or chain_id), key)


def _as_wire(given: TransitionTransaction) -> Transaction:
    """With only the fields that its type has."""
    fields = {name: getattr(given, name) for name in _REQUIRED[given.type]}
    fields |= {name: getattr(given, name) for name in ("nonce", "gas_limit", "to", "value", "data")}
    v = given.v or (given.y_parity if given.type else 0) or 0
    if (price := fields.pop("gas_price", None)) is not None:
        fields |= {"max_fee_per_gas": price, "max_priority_fee_per_gas": price}
    if given.type == wire.LEGACY:
        fields["chain_id"] = wire.legacy_chain_id(v)
    else:
        entries = given.access_list or ()
        fields["access_list"] = tuple((each.address, each.storage_keys) for each in entries)
    fields["authorizations"] = tuple(
        Authorization(it.chain_id, it.address, it.nonce, it.y_parity or it.v or 0, it.r, it.s)
        for it in fields.get("authorizations", ())
    )
    return Transaction(type=given.type, v=v, r=given.r, s=given.s, **fields)
