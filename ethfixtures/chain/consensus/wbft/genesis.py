"""What a StableNet node makes of a genesis, and of the contracts that Boho replaces."""

from collections.abc import Iterator

from attrs import evolve

from ethfixtures.chain.consensus.wbft import contracts
from ethfixtures.chain.consensus.wbft.diligence import INITIAL_DILIGENCE
from ethfixtures.chain.consensus.wbft.extra import Candidate, EpochInfo, Extra, encode_extra
from ethfixtures.chain.consensus.wbft.parameters import Parameters
from ethfixtures.evm.words import to_address
from ethfixtures.forks.names import ChainConfigError
from ethfixtures.models.account import Account, Allocation
from ethfixtures.models.anzeon import AnzeonConfig
from ethfixtures.models.primitives import Address


def initial_extra_data(config: AnzeonConfig) -> bytes:
    init, registry = config.anzeon.init, config.anzeon.system_contracts.gov_validator
    candidates = tuple(Candidate(each, INITIAL_DILIGENCE) for each in init.validators)
    epoch = EpochInfo(candidates, tuple(range(len(candidates))), init.bls_public_keys)
    values = (registry and registry.params) or {}
    tip = contracts.gas_tip(Parameters("config.anzeon.systemContracts.govValidator", values))
    return encode_extra(Extra(gas_tip=tip, epoch=epoch))


def with_system_contracts(accounts: Allocation, config: AnzeonConfig) -> Allocation:
    """The accounts, with each contract whose code the config has put in place of what was there."""
    installed = [
        each for each in config.anzeon.system_contracts.named() if each[1].code is not None
    ]
    if not installed:
        return accounts
    result = dict(accounts)
    replacements = {}
    for key, contract in installed:
        given = contracts.parameters_of("anzeon", key, contract)
        storage = contracts.initial_storage(key, given, accounts)
        replacements[contract.address] = Account(code=contract.code or b"", storage=storage)
        if key == "govCouncil" and given is not None:
            _flag(result, contracts.council_lists(given, accounts))
    result |= replacements
    if config.boho_block == 0:
        for address, new in upgrades(config):
            old = result.get(address, Account())
            result[address] = evolve(old, code=new.code, storage={**old.storage, **new.storage})
    return result


def upgrades(config: AnzeonConfig) -> Iterator[tuple[Address, Account]]:
    """The code and the slots that Boho writes at each address. The rest of the account stays."""
    for key, contract in config.boho.system_contracts.named():
        if contract.code is None:
            raise ChainConfigError(
                f"Boho installs {key} {contract.version}, whose code is not part of ethfixtures: "
                f"give it as config.boho.systemContracts.{key}.code"
            )
        given = contracts.parameters_of("boho", key, contract)
        storage = contracts.initial_storage(key, given, None)
        yield contract.address, Account(code=contract.code, storage=storage)


def _flag(accounts: dict[Address, Account], lists: dict[int, list[int]]) -> None:
    for bit, numbers in lists.items():
        for address in (Address(to_address(number)) for number in numbers):
            account = accounts.get(address, Account())
            accounts[address] = evolve(account, extra=account.extra | bit)
