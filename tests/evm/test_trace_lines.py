"""Programs of our own, with the lines that geth's `evm` prints for them."""

import json
import os
import subprocess
from pathlib import Path

import pytest

import ethfixtures
from ethfixtures.evm.trace_lines import TraceCollector, TraceFormat, TraceWriter, trace_line
from tests.runs import calling, write
from tests.samples import claims, own

CASES = json.loads(Path(__file__).with_name("geth_traces.json").read_text())["cases"]
EVERYTHING = TraceFormat(memory=True, return_data=True)


def program(name):
    case = CASES[name]
    test = calling(case["code"], gas=21_000 + case["gas"])
    test["pre"][test["transaction"]["to"]]["storage"] = {"0x01": "0x01"}
    test["pre"]["0x" + "00" * 18 + "beef"] = {
        "balance": "0x00",
        "nonce": "0x01",
        "code": case.get("callee", "0x"),
        "storage": {},
    }
    return test | {"post": {case["fork"]: test["post"]["Cancun"]}}


def verified(name, tracer=None):
    [fixture] = ethfixtures.loads(json.dumps({name: program(name)}))
    [result] = ethfixtures.verify(fixture, tracer=tracer)
    return result


@pytest.mark.parametrize("name", CASES)
def test_each_line_and_the_root_are_geths(name):
    lines = []
    result = verified(name, TraceWriter(lines.append, EVERYTHING))
    lines.append(f'{{"stateRoot": "0x{result.state_root.hex()}"}}')
    assert "".join(lines).splitlines() == CASES[name]["lines"]
    assert verified(name) == result


def test_memory_and_return_data_show_only_when_asked_for_and_the_stack_can_go():
    collector = TraceCollector(wants_memory=True)
    verified("call that returns", collector)
    last = collector.events[-2]
    assert last.memory and last.return_data
    assert not {"memory", "returnData"} & json.loads(trace_line(last)).keys()
    assert json.loads(trace_line(last, TraceFormat(stack=False)))["stack"] is None


@pytest.mark.clients
@pytest.mark.skipif("ETHFIXTURES_GETH" not in os.environ, reason="set ETHFIXTURES_GETH")
def test_the_stored_lines_are_what_geth_prints(tmp_path):
    files = [write(tmp_path / f"{name}.json", {name: program(name)}) for name in CASES]
    flags = ["--trace", "--nomemory=false", "--noreturndata=false"]
    done = subprocess.run(
        [os.environ["ETHFIXTURES_GETH"], "statetest", *flags],
        input="".join(f"{file}\n" for file in files),
        capture_output=True,
        text=True,
    )
    assert done.stderr.splitlines() == [line for case in CASES.values() for line in case["lines"]]


def test_a_block_that_is_invalid_before_it_runs_is_not_traced():
    test = own("blockchain/forks", "same_slot_twice")
    [block] = test["blocks"]
    root = block["blockHeader"]["transactionsTrie"][2:]
    test["blocks"] = [{"rlp": block["rlp"].replace(root, "11" * 32)}]
    collector = TraceCollector()
    assert "lastblockhash" in claims(test, tracer=collector) and not collector.events
