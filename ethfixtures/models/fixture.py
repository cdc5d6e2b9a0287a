"""Everything that loading can give.

Importing this builds every format's classes. Code that only annotates with `Fixture` imports it
under TYPE_CHECKING, so that a run pays for the formats it meets and no others.
"""

from typing import TypeAlias

from ethfixtures.models.base import Malformed, Unsupported
from ethfixtures.models.blockchain import BlockchainTest
from ethfixtures.models.difficulty import DifficultyTest
from ethfixtures.models.engine import EngineTest
from ethfixtures.models.genesis import BlockGenesisTest, GenesisHashTest, GenesisTest
from ethfixtures.models.pow import PowTest
from ethfixtures.models.rlp import RlpTest
from ethfixtures.models.signing import KeyAddressTest, SigningTest
from ethfixtures.models.state import StateTest
from ethfixtures.models.transaction import TransactionTest
from ethfixtures.models.trie import HexPrefixTest, TrieOrderTest, TrieTest

Fixture: TypeAlias = (
    StateTest
    | BlockchainTest
    | EngineTest
    | TransactionTest
    | DifficultyTest
    | RlpTest
    | TrieTest
    | TrieOrderTest
    | HexPrefixTest
    | PowTest
    | GenesisTest
    | GenesisHashTest
    | BlockGenesisTest
    | KeyAddressTest
    | SigningTest
    | Malformed
    | Unsupported
)
