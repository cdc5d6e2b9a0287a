"""Our own fixtures as JSON: reading one, changing it, and verifying what that gives."""

import json
from pathlib import Path

import ethfixtures

FIXTURES = Path(__file__).parent.parent / "fixtures"
ABSENT = object()


def own(file, name):
    """The JSON of one test in `fixtures/FILE.json`."""
    return json.loads((FIXTURES / f"{file}.json").read_text(encoding="utf-8"))[name]


def loaded(test):
    [fixture] = ethfixtures.loads(json.dumps({"test": test}))
    return fixture


def results(test, **options):
    return ethfixtures.verify(loaded(test), **options)


def result_of(test, **options):
    [result] = results(test, **options)
    return result


def statuses(test, **options):
    return {result.status for result in results(test, **options)}


def claims(test, **options):
    """The claims that do not hold, of a test with one case."""
    return wrong_claims(result_of(test, **options))


def wrong_claims(*found):
    return [mismatch.claim for result in found for mismatch in result.mismatches]


def results_under(path):
    return [result for fixture in ethfixtures.load(path) for result in ethfixtures.verify(fixture)]


def entry_of(test):
    """The only case of a state test."""
    [[entry]] = test["post"].values()
    return entry


def changed(test, where, value):
    """The test with the member at `a.0.b` set, passed through a function, or made ABSENT."""
    holder = test
    *parents, last = (int(key) if key.isdigit() else key for key in where.split("."))
    for key in parents:
        holder = holder[key]
    if value is ABSENT:
        del holder[last]
    else:
        holder[last] = value(holder[last]) if callable(value) else value
    return test


def nudged(digits):
    """Other hex digits, as many as before unless there were none."""
    return "0x01" if digits == "0x" else digits[:-1] + ("2" if digits[-1] == "1" else "1")


def leaves(holder, path=""):
    """The path, holder and key of each value that is no list or object."""
    for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
        if isinstance(value, dict | list):
            yield from leaves(value, f"{path}/{key}")
        else:
            yield f"{path}/{key}", holder, key
