"""StableNet's native managers, which mint and move the coin and flag accounts."""

from collections.abc import Callable, Mapping
from functools import partial

from attrs import frozen

from ethfixtures.evm.frame import CALL, Frame
from ethfixtures.evm.halts import HaltError
from ethfixtures.evm.words import to_address, to_word
from ethfixtures.state.live import LiveAccount
from ethfixtures.wire.hashing import keccak

COIN_MANAGER: bytes = to_address(0xB00002)
ACCOUNT_MANAGER: bytes = to_address(0xB00003)
BLACKLISTED: int = 1 << 63  # Bits of an account's `extra`.
AUTHORIZED: int = 1 << 62

_NOBODY = bytes(20)


@frozen
class _Method:
    manager: bytes
    signature: str
    run: Callable[..., None]  # Takes the frame, then each argument as a word.
    writes: bool = True


def run(frame: Frame, permitted_caller: bytes) -> None:
    """Any failure takes all the frame's gas. The client does not consult the static flag."""
    data = frame.read_input(0, frame.input_size)
    method = _METHODS.get((frame.target.address, data[:4]))
    try:
        if method is None:
            raise HaltError("native manager: unknown method")
        if method.writes and (frame.kind != CALL or frame.caller.address != permitted_caller):
            raise HaltError("native manager: unauthorized call")
        if len(data) != 4 + 32 * (method.signature.count(",") + 1):
            raise HaltError("native manager: invalid input length")
        method.run(frame, *(to_word(data[at : at + 32]) for at in range(4, len(data), 32)))
    except HaltError as halt:
        frame.halt(str(halt))


def _account(frame: Frame, word: int) -> LiveAccount:
    return frame.machine.account_at(word)


def _charge(
    frame: Frame, *, balances: int = 0, flags: int = 0, making: LiveAccount | None = None
) -> None:
    """For so many writes, and for the account that they make if it does not exist."""
    prices = frame.machine.rules.fork.stablenet
    assert prices is not None
    gas = balances * prices.manager_balance_gas + flags * prices.manager_flag_gas
    is_new = making is not None and not making.exists
    frame.gas.charge(gas + is_new * prices.manager_new_account_gas)


def _require_balance(account: LiveAccount, amount: int) -> None:
    if amount > account.balance:
        raise HaltError("insufficient balance for transfer")


def _mint(frame: Frame, to: int, amount: int) -> None:
    target = _account(frame, to)
    if amount:
        _charge(frame, balances=1, making=target)
        frame.machine.state.credit(target, amount)
    frame.machine.log_transfer(_NOBODY, target.address, amount)


def _burn(frame: Frame, holder: int, amount: int) -> None:
    source = _account(frame, holder)
    _require_balance(source, amount)
    _charge(frame, balances=1)
    if not source.exists:  # Even a burn of nothing makes the account, until the transaction ends.
        frame.machine.state.credit(source, 0)
    frame.machine.state.debit(source, amount)
    frame.machine.log_transfer(source.address, _NOBODY, amount)


def _transfer(frame: Frame, holder: int, to: int, amount: int) -> None:
    source, target = _account(frame, holder), _account(frame, to)
    _require_balance(source, amount)
    if source.address == _NOBODY:
        _mint(frame, to, amount)
        return
    if amount:
        _charge(frame, balances=2, making=target)
        frame.machine.state.debit(source, amount)
        frame.machine.state.credit(target, amount)
    frame.machine.log_transfer(source.address, target.address, amount)


def _set_flag(flag: int, frame: Frame, word: int) -> None:
    account = _account(frame, word)
    _charge(frame, flags=1, making=account)
    frame.machine.state.set_extra(account, account.extra | flag)


def _clear_flag(flag: int, frame: Frame, word: int) -> None:
    account = _account(frame, word)
    _charge(frame, flags=1)
    if account.extra & flag:
        frame.machine.state.set_extra(account, account.extra & ~flag)
    else:
        frame.machine.state.credit(account, 0)  # A touch, which for 0x03 outlives a revert.


def _read_flag(flag: int, frame: Frame, word: int) -> None:
    frame.output = bool(_account(frame, word).extra & flag).to_bytes(32)


_METHODS: Mapping[tuple[bytes, bytes], _Method] = {
    (method.manager, keccak(method.signature.encode())[:4]): method
    for method in (
        _Method(COIN_MANAGER, "mint(address,uint256)", _mint),
        _Method(COIN_MANAGER, "burn(address,uint256)", _burn),
        _Method(COIN_MANAGER, "transfer(address,address,uint256)", _transfer),
        _Method(ACCOUNT_MANAGER, "blacklist(address)", partial(_set_flag, BLACKLISTED)),
        _Method(ACCOUNT_MANAGER, "unBlacklist(address)", partial(_clear_flag, BLACKLISTED)),
        _Method(ACCOUNT_MANAGER, "isBlacklisted(address)", partial(_read_flag, BLACKLISTED), False),
        _Method(ACCOUNT_MANAGER, "authorize(address)", partial(_set_flag, AUTHORIZED)),
        _Method(ACCOUNT_MANAGER, "unAuthorize(address)", partial(_clear_flag, AUTHORIZED)),
        _Method(ACCOUNT_MANAGER, "isAuthorized(address)", partial(_read_flag, AUTHORIZED), False),
    )
}


def signatures(manager: bytes) -> list[str]:
    return [method.signature for method in _METHODS.values() if method.manager == manager]
