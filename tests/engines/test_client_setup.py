"""Naming a client, finding out what it is, and teaching us its words."""

import json
from pathlib import Path

import pytest

import ethfixtures
from ethfixtures.engines.client.probes import probe_case, probe_chain
from ethfixtures.engines.client.wording import shipped_wording
from ethfixtures.engines.errors import UnknownEngineError
from tests.engines.support import PROBE_ROOT, answering, our_evm, scripted, shell_program
from tests.runs import WRONG_HASH, invoke, run_command, state_test, write
from tests.samples import entry_of, result_of, wrong_claims

pytestmark = pytest.mark.usefixtures("here")

CLAIMS = entry_of(state_test())
NO_FUNDS = "TransactionException.INSUFFICIENT_ACCOUNT_FUNDS"


@pytest.mark.parametrize("command", [["run", "a.json"], ["diff", "a.json"], ["fuzz"]])
@pytest.mark.parametrize("ending", ["", " t8n"])
def test_a_program_that_cannot_be_driven_is_a_wrong_call(here, command, ending):
    write("a.json", {"test": state_test()})
    program = shell_program(here / "other", "echo 'I only make coffee' >&2; exit 3")
    done = invoke(*command, "--engine", program + ending)
    assert (done.exit_code, "I only make coffee" in done.stderr) == (2, True)


def test_a_wrapper_with_no_help_is_known_by_its_answers(here):
    body = f'[ "$1" = --help ] && exit 1; exec {our_evm(here / "evm")} "$@"'
    assert result_of(state_test(), engine=shell_program(here / "a b", body)).status == "pass"


def test_arguments_go_before_or_after_their_command(here):
    inner = scripted(here, "exit 1")
    shell_program(here / "spy", f'echo "$@" >> calls; shift 2; exec {inner} "$@"')
    result_of(state_test(), engine="./spy --level 'a;b' statetest --quick blocktest --slow")
    calls = set(Path("calls").read_text().splitlines())
    assert calls == {"--level a;b --help", "--level a;b statetest --quick"}


def rejecting(here, words):
    answer = {"pass": False, "stateRoot": CLAIMS["hash"], "error": f"unexpected error: {words}"}
    return scripted(here, answering(answer))


def test_a_text_that_is_not_mapped_is_shown_as_unchecked(here):
    write("a.json", {"test": state_test(expectException=NO_FUNDS)})
    outcome = run_command("a.json", "--engine", rejecting(here, "too poor"))
    assert outcome.statuses == ["pass"]
    assert "expectException (the client's 'too poor' is not mapped)" in outcome.text


@pytest.mark.parametrize(
    ("table", "status"),
    [
        ('[reasons]\n"too (poor|broke)" = "INSUFFICIENT_ACCOUNT_FUNDS"', "pass"),
        ('[reasons]\n"too poor" = "TransactionException.SENDER_NOT_EOA|NONCE_IS_MAX"', "fail"),
        ('[unsupported]\n"too poor" = "it has no balances"', "unsupported"),
    ],
)
def test_a_client_file_adds_words(here, table, status):
    Path("ours").mkdir()
    rejecting(here / "ours", "too poor")
    Path("ours/client.toml").write_text(f'\ufeffcommand = "./client"\r\n{table}')
    result = result_of(state_test(expectException=NO_FUNDS), engine="ours/client.toml")
    assert (result.status, result.unchecked) == (status, ())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            'command = "./client"\n[reasons]\npoor = "INSUFFICIENT_FUNDS"',
            "try INSUFFICIENT_ACCOUNT",
        ),
        ('command = "./client"\n[reasons]\n"(" = "NONCE_IS_MAX"', "no regular expression"),
        ('command = "./client"\n[reason]', "unknown field `reason`"),
        ('command = "./client"\n[arguments]\nstatetests = []', "not for statetests"),
        ("command = ", "line 1|end of document"),
        ("command = []", "unknown engine"),
        ("", "missing required field `command`"),
    ],
)
def test_a_wrong_client_file_is_told(here, text, cause):
    scripted(here, "exit 1")
    Path("client.toml").write_text(text)
    with pytest.raises(UnknownEngineError, match=cause):
        ethfixtures.Options(engine="client.toml")


def test_each_probe_is_wrong_in_its_root_alone():
    for test in probe_case().test, probe_chain("blockchain"), probe_chain("engine"):
        [result] = ethfixtures.verify(test)
        [mismatch] = result.mismatches
        assert PROBE_ROOT in str(mismatch)


@pytest.mark.parametrize(
    ("family", "text", "rule"),
    [
        ("geth", "nonce too high: address 0x1, tx: 5 state: 0", "NONCE_MISMATCH_TOO_HIGH"),
        ("revm", "lack of funds (1) for max fee (2)", "INSUFFICIENT_ACCOUNT_FUNDS"),
        ("eels", "Failed transaction: InvalidSenderError('not EOA')", "SENDER_NOT_EOA"),
        ("evmone", "TransactionException.NONCE_IS_MAX", "NONCE_IS_MAX"),
    ],
)
def test_a_family_s_words_name_one_rule(family, text, rule):
    assert {each.name for each in shipped_wording(family).rules_in(text)} == {rule}


def test_revme_is_read_by_its_outcome_lines(here):
    line = {"test": "NAME", "stateRoot": CLAIMS["hash"], "logsRoot": CLAIMS["logs"]}
    line = json.dumps(line | {"evmResult": "Success: Stop"})
    body = f"""[ "$1" = --help ] && echo statetest bytecode blockchaintest && exit
for folder; do :; done
for file in "$folder"/*; do echo '{line}' | sed "s/NAME/$(basename "$file" .json)/" >&2; done
exit 1"""
    client = shell_program(here / "revme", body)
    write("a.json", {"a": state_test(), "b": state_test(logs=WRONG_HASH)})
    assert run_command("a.json", "--engine", client).statuses == ["pass", "fail"]


def test_evmone_is_read_by_its_report(here):
    failure = f"runner.cpp:1\nExpected:\n  logs_hash(logs)\n    Which is: {CLAIMS['logs']}"
    test = {"name": "NAME", "failures": [{"failure": failure}]}
    Path("report").write_text(json.dumps({"testsuites": [{"testsuite": [test]}]}))
    body = f"""[ "$1" = --help ] && echo evmone state test runner && exit
sed "s/NAME/$(grep -o 'case-[0-9a-f]*' "$4")/" report > "${{2#*json:}}"
echo '{{"stateRoot":"{CLAIMS["hash"]}"}}' >&2; exit 1"""
    client = shell_program(here / "evmone", body)
    assert result_of(state_test(), engine=client).status == "pass"
    assert wrong_claims(result_of(state_test(hash=WRONG_HASH), engine=client)) == ["hash"]
