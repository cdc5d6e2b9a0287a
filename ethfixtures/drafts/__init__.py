"""Writing tests in Python: frozen values that say what should happen, and fill into any format."""

from ethfixtures.chain.consensus.wbft.proposing import Sealing, Votes
from ethfixtures.drafts.abi import abi_encoded, calldata
from ethfixtures.drafts.assembly import Assembler, Code, deploying, label, op, push
from ethfixtures.drafts.chain import Block, ChainDraft, Genesis, Withdrawal
from ethfixtures.drafts.disassembly import disassemble
from ethfixtures.drafts.draft import Draft
from ethfixtures.drafts.expectations import Expect, Log
from ethfixtures.drafts.modules import load_drafts
from ethfixtures.drafts.parties import Contract, Signer
from ethfixtures.drafts.state import Env, StateDraft
from ethfixtures.drafts.transactions import Authorization, Transaction, blob_hashes
from ethfixtures.drafts.validators import Validator
from ethfixtures.models.rejections import Rejection
from ethfixtures.verifiers.filling.errors import FillError, IntentError
from ethfixtures.verifiers.filling.stablenet import wbft_config

__all__ = [
    "Assembler",
    "Authorization",
    "Block",
    "ChainDraft",
    "Code",
    "Contract",
    "Draft",
    "Env",
    "Expect",
    "FillError",
    "Genesis",
    "IntentError",
    "Log",
    "Rejection",
    "Sealing",
    "Signer",
    "StateDraft",
    "Transaction",
    "Validator",
    "Votes",
    "Withdrawal",
    "abi_encoded",
    "blob_hashes",
    "calldata",
    "deploying",
    "disassemble",
    "label",
    "load_drafts",
    "op",
    "push",
    "wbft_config",
]
