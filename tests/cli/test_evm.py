import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import ethfixtures
from ethfixtures.cli.evm import main
from ethfixtures.drafts import Block, ChainDraft, Rejection, Signer, Transaction
from tests.runs import WRONG_HASH, environment, failing_test, python, state_test, write
from tests.samples import FIXTURES, own

pytestmark = pytest.mark.usefixtures("here")

ROOT = state_test()["post"]["Cancun"][0]["hash"]
GETH_DUMP = json.loads(Path(__file__).with_name("geth_dump.json").read_text())
EEST_NAME = "tests/x.py::test_a[fork_Paris-blockchain_test-a b (1+1)]"
GOEVMLAB_FLAGS = ["--trace", "--trace.format=json", "--trace.nomemory=true"]
GOEVMLAB_FLAGS += ["--trace.noreturndata=true"]


def evm(*arguments, **settings):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **settings)


def results(*arguments):
    return json.loads(evm(*arguments).stdout)


def chain(**claims):
    return own("blockchain/forks", "two_blocks_Paris") | claims


def filled(format_name, *blocks):
    tests = ChainDraft("a", blocks).fill("Osaka", format=format_name)
    return json.loads(ethfixtures.dumps(tests)).popitem()[1]


def test_a_result_has_geths_keys_in_order_and_the_root_is_also_on_standard_error():
    done = evm("statetest", write("a.txt", {"a": state_test()}))
    expected = [{"name": "a", "pass": True, "stateRoot": ROOT, "fork": "Cancun"}]
    assert (done.exit_code, done.stdout) == (0, json.dumps(expected, indent=2) + "\n")
    assert done.stderr == f'{{"stateRoot": "{ROOT}"}}\n'


@pytest.mark.parametrize(
    ("claims", "error"),
    [
        ({"hash": "0x" + "00" * 32}, f"post state root mismatch: got {ROOT[2:]}, want {'00' * 32}"),
        ({"logs": WRONG_HASH}, "post state logs hash mismatch: got 1dcc4de8"),
        ({"expectException": "TR_NoFunds"}, 'expected error "TR_NoFunds", got no error'),
    ],
)
def test_a_failed_state_test_exits_0_with_the_whole_root(claims, error):
    done = evm("statetest", write("a.json", {"a": state_test(**claims)}))
    [result] = json.loads(done.stdout)
    assert (done.exit_code, result["pass"], result["stateRoot"]) == (0, False, ROOT)
    assert result["error"].startswith(error)


def test_any_rejection_meets_an_expected_exception_and_an_unexpected_one_is_named():
    test = state_test(expectException="TransactionException.INTRINSIC_GAS_TOO_LOW")
    test["pre"][test["transaction"]["sender"]]["nonce"] = "0x05"
    [claims] = test["post"]["Cancun"]
    claims.pop("state", None)
    claims["hash"] = results("statetest", write("a.json", {"a": test}))[0]["stateRoot"]
    assert results("statetest", write("a.json", {"a": test}))[0]["pass"]
    del claims["expectException"]
    [result] = results("statetest", write("a.json", {"a": test}))
    assert re.match("unexpected error: .*NONCE_MISMATCH_TOO_LOW", result["error"])


def test_an_unknown_fork_fails_without_a_root():
    test = state_test()
    done = evm("statetest", write("a.json", {"a": test | {"post": {"X": test["post"]["Cancun"]}}}))
    error = 'unexpected error: unsupported fork "X"'
    assert json.loads(done.stdout) == [{"name": "a", "pass": False, "fork": "X", "error": error}]
    assert (done.exit_code, done.stderr) == (0, "")


@pytest.mark.parametrize(
    "words",
    [
        "--json --noreturndata --nomemory statetest a.json",
        "--machine statetest a.json",
        "-json -verbosity 3 statetest -run a a.json",
        "statetest a.json --trace=true --trace.format json --nostorage",
        "statetest --json -- a.json",
    ],
)
def test_flags_have_both_clients_spellings_and_places(words):
    write("a.json", {"a": state_test()})
    plain = evm("statetest", "--trace", "a.json")
    assert '"opName":"SSTORE"' in plain.stderr
    assert evm(*words.split()).output == plain.output


def test_switches_can_be_undone():
    write("a.json", {"a": state_test()})
    assert "opName" not in evm("statetest", "--trace=false", "a.json").stderr
    assert '"stack":null' in evm("--json", "--nostack", "statetest", "a.json").stderr
    byzantium = FIXTURES / "state/byzantium.json"
    shown = evm("--json", "--nomemory=false", "--noreturndata=0", "statetest", byzantium).stderr
    assert '"memory":"0x' in shown and '"returnData":"0x' in shown


def test_selection_by_name_fork_and_index_in_a_folder():
    write("suite/a.json", {"one": state_test("Berlin", "Cancun"), "two": state_test()})
    write("suite/deep/b.json", {"bone": state_test("Berlin")})

    def chosen(*flags):
        return [(each["name"], each["fork"]) for each in results("statetest", *flags, "suite")]

    assert chosen("--run", "one") == [("one", "Berlin"), ("one", "Cancun"), ("bone", "Berlin")]
    assert chosen("--statetest.fork", "Cancun") == [("one", "Cancun"), ("two", "Cancun")]
    assert len(chosen("--statetest.index=0")) == 4
    assert chosen("--statetest.index=1") == []


@pytest.mark.parametrize(
    "words",
    ["statetest --run ( a.json", "statetest --what a.json", "statetest absent", "blocktest a.json"],
)
def test_a_wrong_call_or_file_exits_1_and_says_why(words):
    write("a.json", {"a": state_test()})
    done = evm(*words.split())
    assert done.exit_code == 1 and done.stderr


def test_a_bad_file_or_test_costs_no_other_result(here):
    write("suite/b.json", {"bad": state_test(hash="0xzz"), "good": state_test()})
    (here / "suite/a.json").write_text("{")
    done = evm("statetest", "suite")
    passes = [(each["name"], each["pass"]) for each in json.loads(done.stdout)]
    assert passes == [("suite/a.json", False), ("bad", False), ("good", True)]
    assert done.exit_code == 1


def test_standard_input_gives_an_array_a_file_up_to_an_empty_line():
    write("a.json", {"a": state_test()})
    one = evm("statetest", "a.json").stdout
    assert evm("statetest", input="a.json\r\na.json\n\na.json\n").stdout == one * 2
    done = evm("statetest", input="absent.json\na.json\n")
    roots = re.findall('^{"stateRoot": "(.*)"}', done.stderr, re.MULTILINE)
    assert (done.exit_code, roots) == (1, ["none", ROOT])  # A driver is not left waiting.


@pytest.mark.parametrize("key", ["hash", "logs"])
def test_a_case_without_its_claims_still_gives_its_root(key):
    test = state_test()
    del test["post"]["Cancun"][0][key]
    write("a.json", {"a": test})
    done = evm("statetest", input="a.json\na.json\n")
    assert (done.exit_code, done.stderr) == (0, f'{{"stateRoot": "{ROOT}"}}\n' * 2)
    assert results("statetest", "a.json")[0]["error"] == f"post.Cancun[0].{key}: missing"


def test_unknown_keys_are_named():
    write("a.json", {"a": state_test(witness="0x")})
    [result] = results("statetest", "a.json")
    assert (result["pass"], result["unchecked"]) == (True, ["post.Cancun[0].witness"])
    assert (
        "unchecked fields: post.Cancun[0].witness" in evm("statetest", "--human", "a.json").stdout
    )


def test_an_unknown_fork_is_named_whatever_the_shape():
    write("a.json", {"a": state_test() | {"transaction": {"frames": []}, "post": {"Later": []}}})
    done = evm("statetest", "a.json")
    assert done.exit_code == 0
    assert json.loads(done.stdout)[0]["error"] == 'unexpected error: unsupported fork "Later"'


def test_a_failed_block_test_exits_1_and_has_no_root():
    tests = {"bad": chain(lastblockhash=WRONG_HASH), "good": chain()}
    done = evm("blocktest", write("a.json", tests))
    bad, good = json.loads(done.stdout)
    assert (done.exit_code, bad["pass"], "stateRoot" in bad) == (1, False, False)
    assert done.stderr.startswith("test bad: last block hash validation mismatch: want: 1111")
    assert good["stateRoot"] == chain()["blocks"][-1]["blockHeader"]["stateRoot"]
    assert evm("blocktest", "--fuzz", "a.json").stdout.count("[\n") == 2
    assert evm("blocktest", "--human", "a.json").stdout.endswith(
        "1 tests passed, 1 tests failed.\n"
    )


LATE = Transaction(Signer("a"), Signer("b"), nonce=5, expect=Rejection.NONCE_MISMATCH_TOO_HIGH)
INVALID = Block(), Block([LATE]), Block(tamper={"gas_used": 1}, expect=Rejection.INVALID_GAS_USED)


@pytest.mark.parametrize(("kind", "form"), [("blocktest", "blockchain"), ("enginetest", "engine")])
def test_rejections_have_geths_words_and_a_block_its_hash(kind, form):
    test = filled(form, *INVALID)
    [result] = results(kind, write("a.json", {"a": test}))
    found = [(each["index"], each["error"].partition(":")[0]) for each in result["rejections"]]
    assert (result["pass"], found) == (True, [(1, "nonce too high"), (2, "invalid gas used")])
    stated = test["blocks"][2]["rlp_decoded"]["blockHeader"]["hash"] if "blocks" in test else None
    assert result["rejections"][1].get("hash") == stated


def test_enginetest_has_geths_order_and_exit_codes():
    good = filled("engine", Block())
    bad = json.loads(
        json.dumps(good).replace('"newPayloadVersion": "4"', '"newPayloadVersion": "2"')
    )
    done = evm("enginetest", write("a.json", {"good": good, "bad": bad}))
    failed, passed = json.loads(done.stdout)
    assert passed == {"name": "good", "pass": True, "fork": "Osaka", "rejections": []}
    assert failed["rejections"][0]["error"].startswith('-32602: Invalid parameters: {"err":')
    assert (done.exit_code, evm("enginetest", input="a.json\n").exit_code) == (1, 0)
    assert evm("enginetest", "a.json", "absent.json").exit_code == 2
    assert evm("enginetest", input="absent.json\na.json\n").exit_code == 2


def test_workers_and_logging_flags_change_no_result():
    for at in range(20):
        write(
            f"suite/{at}.json", {f"t{at}": chain(lastblockhash=WRONG_HASH) if at == 7 else chain()}
        )
    write("suite/.meta/index.json", {"root_hash": 1})
    flags = ["--log.format", "json", "--log.vmodule=core=5", "--log.rotate", "blocktest", "suite"]
    alone = evm("blocktest", "suite")
    shared = python("-m", "ethfixtures.cli.evm", *flags, "--workers", "2", "--bal-sequential")
    assert (shared.returncode, shared.stdout) == (1, alone.stdout)
    assert len(json.loads(alone.stdout)) == 20


def test_tests_that_are_not_selected_are_not_structured():
    write("a.json", {"broken": chain(pre=5), "good": chain()})
    assert evm("blocktest", "--run", "good", "a.json").exit_code == 0
    assert evm("blocktest", "a.json").exit_code == 1


def test_a_dump_has_geths_shape():
    [result] = results("statetest", "--dump", write("a.json", {"a": failing_test()}))
    assert result["state"] == GETH_DUMP


@pytest.mark.clients
@pytest.mark.skipif("ETHFIXTURES_GETH" not in os.environ, reason="set ETHFIXTURES_GETH")
@pytest.mark.parametrize(
    ("kind", "test"),
    [
        ("statetest", state_test()),
        ("blocktest", chain()),
        ("enginetest", filled("engine", Block())),
    ],
)
def test_the_whole_output_is_geths(kind, test):
    call = [kind, "--dump", "--trace", write("a.json", {"a": test})]
    geth = [os.environ["ETHFIXTURES_GETH"], "--verbosity", "0", *call]
    theirs, ours = subprocess.run(geth, capture_output=True, text=True), evm(*call)
    assert (ours.stdout, ours.stderr) == (theirs.stdout, theirs.stderr)


def test_eest_detects_it_as_geth_without_loading_the_evm():
    done = python("-m", "ethfixtures.cli.evm", "-v")
    assert (done.returncode, done.stderr) == (0, "")
    assert re.match(r"^evm(.exe)? version\b", done.stdout)
    loaded = python("-c", "import sys, ethfixtures.cli.evm; print(*sys.modules)").stdout
    assert "ethfixtures.cli.evm" in loaded and "ethfixtures.evm" not in loaded


@pytest.mark.parametrize("debugging", [False, True])
def test_the_calls_of_eests_consume_direct(debugging):
    before, after = (["--verbosity", "100"], ["--trace"]) if debugging else ([], [])
    write("s.json", {EEST_NAME: state_test(), "other": failing_test()})
    done = evm(*before, "statetest", *after, "s.json")
    [result] = [each for each in json.loads(done.stdout) if each["name"] == EEST_NAME]
    assert done.exit_code == 0 and result["pass"]
    write("b.json", {EEST_NAME: chain(), "other": chain(lastblockhash=WRONG_HASH)})
    done = evm(*before, "blocktest", *after, "--run", re.escape(EEST_NAME), "b.json")
    assert done.exit_code == 0 and [each["pass"] for each in json.loads(done.stdout)] == [True]


def read_as_goevmlab(lines):
    steps = []
    for entry in map(json.loads, lines):
        if "stateRoot" in entry:
            return steps, entry["stateRoot"]
        if entry.get("depth") and entry["op"]:
            steps.append((entry["depth"], entry["pc"], entry["op"], entry["stack"][-6:]))
    return steps, None


def test_the_single_calls_of_goevmlab():
    write("a.json", {"a": state_test(hash="0x" + "00" * 32)})
    done = evm("statetest", *GOEVMLAB_FLAGS, "a.json")
    steps, root = read_as_goevmlab(done.stderr.splitlines())
    assert (done.exit_code, root, steps[-1]) == (0, ROOT, (1, 7, 0x55, ["0x2", "0x0"]))
    assert evm("statetest", "a.json").stdout.partition('"stateRoot": "')[2][:66] == ROOT


@pytest.mark.parametrize(("flags", "count"), [(GOEVMLAB_FLAGS, 5), ([], 0)])
def test_goevmlabs_batch_mode_gets_each_root_before_it_sends_the_next_path(flags, count):
    write("a.json", {"a": failing_test()})
    command = [sys.executable, "-m", "ethfixtures.cli.evm", "statetest", *flags]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=environment(), text=True, **pipes) as process:
        for _ in range(2):
            print("a.json", file=process.stdin, flush=True)
            steps, root = read_as_goevmlab(process.stderr)
            assert (len(steps), root) == (count, ROOT)
    assert process.returncode == 0


def test_bench_gives_geths_stats():
    [result] = results("statetest", "--bench", write("add.json", {"add": state_test()}))
    # geth gives this gas: 21,000, four instructions of 3, and 22,100 to set a cold slot.
    assert result["benchStats"]["gasUsed"] == 43_112
    assert list(result["benchStats"]) == ["time", "gasUsed"]
