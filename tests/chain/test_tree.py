"""Keeping the states of several branches."""

from ethfixtures import Scheme, fork_named
from ethfixtures.chain.building import child_header, executed_block
from ethfixtures.chain.consensus.protocol import ChainSettings
from ethfixtures.chain.genesis import genesis_block
from ethfixtures.chain.tree import BlockTree
from ethfixtures.forks.schedule import schedule_named
from ethfixtures.state.database import open_database
from ethfixtures.wire.block import Block, Withdrawal
from ethfixtures.wire.header import Header


def test_branches_that_grow_by_turns_come_to_need_no_moves():
    settings = ChainSettings(schedule_named("Shanghai"))
    database = open_database({}, Scheme.PATH_SNAP)
    genesis = genesis_block(Header(gas_limit=10**7), database.root, fork_named("Shanghai")).header
    tree = BlockTree(genesis, database, settings)
    tips, homes = [tree.head] * 2, []
    for turn in range(100):
        paid = Withdrawal(0, 0, (turn + 99).to_bytes(20), 1)
        parent = tips[turn % 2]
        header = child_header(Header(gas_limit=10**7, timestamp=turn + 1), parent, settings)
        draft = Block(header=header, withdrawals=(paid,))
        block = executed_block(draft, parent, tree.state_of(parent), settings)
        assert not tree.insert(block, 1, None).faults
        tips[turn % 2] = tree.head
        homes.append(tree.head.state.database)
    assert len(set(homes[20::2])) == len(set(homes[21::2])) == 1 and homes[-1] is not homes[-2]
    assert [len(tree.state_of(tip).accounts()) for tip in tips] == [50, 50]
