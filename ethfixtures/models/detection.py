"""Telling what a JSON object is from its keys."""

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from importlib import import_module
from typing import Any, Final, NamedTuple


class Kind(NamedTuple):
    keys: frozenset[str]
    needed: int
    """How many of the keys tell. Fewer than all, so that a damaged test is still recognised."""
    model: str = ""
    """`module.Class` in this package, imported when first met."""
    reason: str = ""
    """What the object is, if it has no model."""


def _runnable(model: str, needed: int, keys: str) -> Kind:
    return Kind(frozenset(keys.split()), needed, model=model)


def _other(reason: str, needed: int, keys: str) -> Kind:
    return Kind(frozenset(keys.split()), needed, reason=reason)


GROUP: Final = _runnable("engine.PreAllocGroup", 2, "testIds pre")
_FILLER: Final = "a filler, the source from which a test is generated; it has no results to check"
_TRANSACTION: Final = _runnable("transaction.TransactionTest", 1, "txbytes rlp")
_DIFFICULTY: Final = _runnable(
    "difficulty.DifficultyTest", 2, "parentTimestamp parentDifficulty currentBlockNumber"
)
_EARLY_TRANSACTION: Final = _other(
    "a transaction test in the retired layout, which names no fork",
    1,
    "rlp blocknumber sender hash transaction _info",
)
_FORMATS: Final = re.compile("(state|transaction|blockchain)_test(_hive|_sync|_engine(_x)?)?")

# The first that fits is taken.
_KINDS: Final = (
    _other("a retired VM test, a format that state tests replaced", 2, "exec env"),
    _other(_FILLER, 1, "expect"),
    _other("a state test in the retired layout, which names no fork", 2, "env postStateRoot"),
    _other("an engine reorg test, a script of Engine API calls", 2, "blocks steps"),
    _runnable("state.StateTest", 2, "env transaction post"),
    _other(
        "a stateful engine test, which starts from a client's snapshot",
        1,
        "snapshotBlockHash setupEngineNewPayloads",
    ),
    _runnable("engine.EngineTest", 1, "engineNewPayloads preHash"),
    _other(
        "a pre-allocation group, which engine-x tests use; it is no test itself", 2, "testIds pre"
    ),
    _runnable("blockchain.BlockchainTest", 2, "blocks genesisBlockHeader genesisRLP lastblockhash"),
    _other(_FILLER, 2, "expectException transaction"),
    _TRANSACTION,
    _other("the environment of a state transition tool", 2, "currentCoinbase currentGasLimit"),
    _DIFFICULTY,
    _runnable("trie.TrieTest", 2, "in root"),
    _runnable("trie.TrieOrderTest", 2, "in tests"),
    _runnable("trie.HexPrefixTest", 2, "seq term out"),
    _runnable("rlp.RlpTest", 2, "in out"),
    _runnable("pow.PowTest", 2, "cache_size full_size header_hash cache_hash"),
    _other("a client's genesis file; see --fork-file and import-chain", 2, "config alloc"),
    _runnable("genesis.GenesisTest", 4, "alloc result difficulty gasLimit coinbase"),
    _runnable("genesis.GenesisHashTest", 2, "genesis_rlp_hex genesis_state_root genesis_hash"),
    _runnable("genesis.BlockGenesisTest", 2, "inputs result"),
    _runnable("signing.KeyAddressTest", 2, "seed addr sig_of_emptystring"),
    _runnable("signing.SigningTest", 2, "startgas unsigned signed"),
    _other("an EOF container test; EOF is in no fork", 1, "vectors"),
    _other("ABI encoding vectors, which concern no consensus rule", 2, "args types"),
    _other("key-store vectors, which concern no consensus rule", 2, "json password"),
    _other("AES and ECIES vectors, which concern no consensus rule", 2, "decryption_type cipher"),
    _other("an index of a fixture release; it holds no tests", 2, "test_cases test_count"),
    _other("the output of a state transition tool", 2, "alloc result"),
    _other("a dump of a client's state", 2, "root accounts"),
    _other("a client's precompile vectors", 2, "Input Name"),
    _other("a block in the JSON-RPC form", 2, "sha3Uncles miner"),
    _other("transactions in the JSON-RPC form", 3, "gas input nonce"),
    _other("an allocation of accounts, with no test around it", 2, "balance nonce code storage"),
)


_TELLING: Final = frozenset(key.lower() for kind in _KINDS for key in kind.keys)


def kind_by_keys(keys: Mapping[str, object]) -> Kind | None:
    return _kind_by_telling_keys(_TELLING.intersection(map(str.lower, keys)))


@lru_cache(maxsize=256)
def _kind_by_telling_keys(keys: frozenset[str]) -> Kind | None:
    for kind in _KINDS:
        if sum(key.lower() in keys for key in kind.keys) >= kind.needed:
            return kind
    return None


def kind_of_file(keys: Mapping[str, object]) -> Kind | None:
    """For a file that is one object. A single telling key could just be a test's name."""
    kind = kind_by_keys(keys)
    return kind if kind and len(kind.keys.intersection(keys)) > 1 else None


def kind_of_test(test: Mapping[str, Any]) -> Kind | None:
    if kind := kind_by_keys(test):
        is_early = kind is _TRANSACTION and test.keys() <= _EARLY_TRANSACTION.keys
        return _EARLY_TRANSACTION if is_early else kind
    # The keys of the nested layouts are fork names, so the telling ones lie further in.
    for outer in test.values():
        for inner in outer.values() if isinstance(outer, dict) else ():
            for vector in inner if isinstance(inner, list) else (inner,):
                if isinstance(vector, dict) and (kind := _nested_kind(vector)):
                    return kind
    return None


def _nested_kind(vector: Mapping[str, object]) -> Kind | None:
    if not {"intrinsicgas", "txbytes"}.isdisjoint(map(str.lower, vector)):
        return _TRANSACTION
    return _DIFFICULTY if kind_by_keys(vector) is _DIFFICULTY else None


def foreign_format(test: Mapping[str, Any]) -> str | None:
    """The format that EEST's `_info` names, if it is none of ours."""
    info = test.get("_info")
    name = info.get("fixture-format", info.get("fixture_format")) if type(info) is dict else None
    return name if isinstance(name, str) and not _FORMATS.fullmatch(name) else None


def forks_named(test: Mapping[str, Any]) -> tuple[str, ...]:
    """The forks of a test that no model fits. A config that starts forks makes a name a label."""
    parts = {key.lower(): item for key, item in test.items()}
    config = parts.get("config")
    if isinstance(config, dict) and any(key.endswith(("Block", "Time")) for key in config):
        return ()
    if isinstance(network := parts.get("network"), str):
        return (network,)
    by_fork = parts.get("post", parts.get("result"))
    return tuple(key for key in by_fork if key[:1].isupper()) if type(by_fork) is dict else ()


@cache
def model_of(kind: Kind) -> Any:
    module, name = kind.model.split(".")
    return getattr(import_module(f"ethfixtures.models.{module}"), name)
