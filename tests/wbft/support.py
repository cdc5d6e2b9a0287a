from attrs import evolve

import ethfixtures
from ethfixtures.chain.consensus.wbft.extra import block_hash, decode_extra, encode_extra
from ethfixtures.models.blockchain import FixtureBlock
from ethfixtures.verifiers.claims.headers import spell_out
from ethfixtures.wire.block import decode_block, encode_block
from tests.samples import FIXTURES, own

CHAINS = FIXTURES / "anzeon" / "chains"


def chain(file, name):
    return own(f"anzeon/chains/{file}", name)


def verdict(fixture):
    [result] = ethfixtures.verify(fixture)
    return result


def tampered(fixture, index, change):
    """The fixture up to one block, which `change` alters and which is still said to be valid."""
    block = decode_block(fixture.blocks[index].rlp)
    header, extra = change(block.header, decode_extra(block.header.extra_data))
    header = header.replace(extra_data=encode_extra(extra))
    claimed = FixtureBlock(
        rlp=encode_block(block.replace(header=header)), header=spell_out(header, block_hash(header))
    )
    return evolve(fixture, blocks=(*fixture.blocks[:index], claimed))
