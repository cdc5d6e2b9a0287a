"""The storage that go-stablenet gives each system contract from its parameters."""

from collections.abc import Callable, Mapping

from ethfixtures.chain.consensus.wbft import slots
from ethfixtures.chain.consensus.wbft.parameters import Parameters
from ethfixtures.chain.consensus.wbft.slots import Storage, entry
from ethfixtures.evm import managers
from ethfixtures.forks.precompiles import BLS_POSSESSION
from ethfixtures.models.account import Allocation
from ethfixtures.models.anzeon import SystemContract

ADDRESSES: Mapping[str, int] = {
    "govValidator": 0x1001,
    "nativeCoinAdapter": 0x1000,
    "govMinter": 0x1003,
    "govMasterMinter": 0x1002,
    "govCouncil": 0x1004,
}
DEFAULT_GAS_TIP = 27_600 * 10**9
_DEFAULT_PROPOSALS = 3
_MAX_PROPOSALS = 50
_MAX_MEMBERS = 255
_DEFAULT_ALLOWANCE = 10**28
_MAX_UINT64 = 2**64 - 1
_COIN_MANAGER = int.from_bytes(managers.COIN_MANAGER, "big")
_ACCOUNT_MANAGER = int.from_bytes(managers.ACCOUNT_MANAGER, "big")


def parameters_of(section: str, key: str, contract: SystemContract) -> Parameters | None:
    """None where the client writes no storage. `section` is `anzeon` or `boho`."""
    if contract.params is None or contract.version != "v1":
        return None
    return Parameters(f"config.{section}.systemContracts.{key}", contract.params)


def initial_storage(key: str, given: Parameters | None, accounts: Allocation | None) -> Storage:
    """`accounts` are those of a genesis; an upgrade has none."""
    return {} if given is None else _LAYOUTS[key](given, accounts)


def gas_tip(given: Parameters) -> int:
    return given.number("gasTip") if "gasTip" in given else DEFAULT_GAS_TIP


def council_lists(given: Parameters, accounts: Allocation) -> dict[int, list[int]]:
    """By their bit in `extra`: the addresses that the parameters or the accounts flag."""
    names = {managers.BLACKLISTED: "blacklist", managers.AUTHORIZED: "authorizedAccounts"}
    lists = {}
    for bit, name in names.items():
        flagged = {int.from_bytes(at, "big") for at, each in accounts.items() if each.extra & bit}
        lists[bit] = sorted(flagged.union(given.addresses(name)) - {0})
    return lists


def _governance(given: Parameters) -> Storage:
    """What the four Gov contracts inherit."""
    storage = {0xC: _DEFAULT_PROPOSALS}
    if "maxProposals" in given:
        storage[0xC] = given.number("maxProposals", 1, _MAX_PROPOSALS)
    if "expiry" in given:
        storage[0] = given.number("expiry", 0, _MAX_UINT64)
    if "quorum" in given:
        storage[4] = given.number("quorum", 1, _MAX_UINT64)
    return storage | _members(given) if "members" in given else storage


def _members(given: Parameters) -> Storage:
    members = list(dict.fromkeys(given.addresses("members")))
    if len(members) > _MAX_MEMBERS:
        raise given.refusal("members", f"has more than {_MAX_MEMBERS} addresses")
    version = given.number("memberVersion", 0, _MAX_UINT64)
    storage = {1: version} | {entry(5, member): 1 for member in members}
    storage |= slots.array_storage(entry(6, version), members)
    storage |= slots.positions_storage(entry(8, version), members)
    if "quorum" in given:
        storage[entry(9, version)] = given.number("quorum", min(2, len(members)), len(members))
    return storage


def _validator(given: Parameters, accounts: Allocation | None) -> Storage:
    storage = _governance(given) | {0x32: BLS_POSSESSION.address, slots.GAS_TIP: gas_tip(given)}
    if "validators" not in given and "blsPublicKeys" not in given:
        return storage
    validators = given.addresses("validators", may_be_zero=True)
    members, keys = given.addresses("members"), given.keys("blsPublicKeys")
    if not len(validators) == len(members) == len(keys):
        raise given.refusal("validators", "needs as many members and as many blsPublicKeys")
    firsts: dict[int, tuple[int, bytes]] = {}
    for validator, member, key in zip(validators, members, keys, strict=True):
        firsts.setdefault(validator, (member, key))
    for validator, (member, key) in firsts.items():
        storage[entry(0x35, validator)] = member
        storage[entry(0x36, member)] = storage[entry(0x38, key)] = validator
        storage |= slots.bytes_storage(entry(slots.KEYS, validator), key)
    return storage | slots.set_storage(slots.CANDIDATES, list(firsts))


def _coin_adapter(given: Parameters, accounts: Allocation | None) -> Storage:
    master = given.address("masterMinter", may_be_zero=True)
    storage = {0: master, 6: _COIN_MANAGER, 7: _ACCOUNT_MANAGER}
    storage[0xA] = given.number("decimals", 0, 255)
    for slot, name in ((8, "name"), (9, "symbol"), (0xB, "currency")):
        storage |= slots.bytes_storage(slot, given.text(name).encode())
    minters = given.addresses("minters", may_be_zero=True)
    allowances = given.numbers("minterAllowed") if minters else []
    if allowances and len(allowances) != len(minters):
        raise given.refusal("minterAllowed", "needs as many amounts as there are minters")
    storage |= {entry(1, minter): 1 for minter in minters}
    storage |= {entry(2, at): amount for at, amount in zip(minters, allowances, strict=False)}
    if accounts is not None:
        storage[0xD] = sum(each.balance for each in accounts.values()) % 2**256
    return storage


def _minter(given: Parameters, accounts: Allocation | None) -> Storage:
    token = {0x32: given.address("fiatToken")} if "fiatToken" in given else {}
    return _governance(given) | token


def _master_minter(given: Parameters, accounts: Allocation | None) -> Storage:
    minters = given.addresses("minters")
    if "minters" in given and not minters:
        raise given.refusal("minters", "is empty")
    storage = _minter(given, accounts) | slots.set_storage(0x35, minters)
    storage |= {entry(0x34, minter): 1 for minter in minters}
    name = "maxMinterAllowance"
    return storage | {0x33: given.number(name, 1) if name in given else _DEFAULT_ALLOWANCE}


def _council(given: Parameters, accounts: Allocation | None) -> Storage:
    lists = council_lists(given, accounts or {})
    storage = _governance(given) | slots.set_storage(0x32, lists[managers.BLACKLISTED])
    return storage | slots.set_storage(0x34, lists[managers.AUTHORIZED]) | {0x36: _ACCOUNT_MANAGER}


_LAYOUTS: Mapping[str, Callable[[Parameters, Allocation | None], Storage]] = {
    "govValidator": _validator,
    "nativeCoinAdapter": _coin_adapter,
    "govMinter": _minter,
    "govMasterMinter": _master_minter,
    "govCouncil": _council,
}
