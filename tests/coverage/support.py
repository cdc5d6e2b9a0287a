"""Tests that run a piece of code."""

from ethfixtures.drafts import Contract, Signer, StateDraft, Transaction

ALICE = Signer("alice")


def running(code, fork="Osaka", name="test", **fields):
    call = Transaction(ALICE, Contract("subject", code), **fields)
    [test] = StateDraft(name, call).fill(fork)
    return test


def changes(found, rule):
    """Whether each change of the rule is noticed."""
    return {each.change: bool(each.noticed_by) for each in found.rules[rule]}
