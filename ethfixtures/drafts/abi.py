"""Calls and values as Solidity encodes them."""

from collections.abc import Sequence

from ethfixtures.drafts.assembly import Code, mentioning
from ethfixtures.drafts.parties import mentioned
from ethfixtures.drafts.values import Party
from ethfixtures.wire.hashing import keccak


def calldata(signature: str, *arguments: object) -> Code:
    """A call such as `calldata("transfer(address,uint256)", bob, 5)`."""
    name, types = _parsed(signature)
    return signature_hash(signature)[:4] + _encoded(name, types, arguments)


def abi_encoded(types: str, *values: object) -> Code:
    """Output or a log's data, such as `abi_encoded("address,uint256", bob, 5)`."""
    return _encoded(*_parsed(f"({types})"), values)


def signature_hash(signature: str) -> bytes:
    name, types = _parsed(signature)
    return keccak(f"{name}({','.join(types)})".encode())


def _parsed(signature: str) -> tuple[str, list[str]]:
    """The name, and each type in the spelling that is hashed: `uint` is `uint256`."""
    from eth_abi import grammar  # It takes a quarter of a second.
    from eth_abi.abi import is_encodable_type
    from eth_abi.exceptions import ParseError

    name, bracket, rest = signature.partition("(")
    listed = grammar.normalize(bracket + ",".join(map(str.strip, rest.split(","))))
    if listed == "()":
        return name.strip(), []
    try:
        parsed = grammar.parse(listed)
    except (ParseError, ValueError):
        parsed = None
    if not isinstance(parsed, grammar.TupleType) or not is_encodable_type(listed):
        raise ValueError(f"{signature!r} is not a signature such as 'transfer(address,uint256)'")
    return name.strip(), [each.to_type_str() for each in parsed.components]


def _encoded(name: str, types: Sequence[str], values: Sequence[object]) -> Code:
    from eth_abi.abi import encode
    from eth_abi.exceptions import EncodingError

    try:
        return mentioning(encode(types, _plain(values)), tuple(mentioned(values)))
    except EncodingError as error:
        raise ValueError(f"{name}({','.join(types)}): {error}") from None


def _plain(values: Sequence[object]) -> list[object]:
    def plain(value: object) -> object:
        if isinstance(value, Party | Code):
            return bytes(value.address if isinstance(value, Party) else value)
        return _plain(value) if isinstance(value, list | tuple) else value

    return list(map(plain, values))
