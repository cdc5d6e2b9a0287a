import json
from pathlib import Path

import ethfixtures

FIXTURES = Path(__file__).parents[2] / "fixtures"


def read(file, name):
    return json.loads((FIXTURES / f"{file}.json").read_text(encoding="utf-8"))[name]


def result_of(test, **options):
    [fixture] = ethfixtures.loads(json.dumps({"test": test}))
    [result] = ethfixtures.verify(fixture, **options)
    return result


def claims(test, **options):
    return [mismatch.claim for mismatch in result_of(test, **options).mismatches]


def leaves(holder, path=""):
    """The path, holder and key of each string and flag."""
    for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
        if isinstance(value, dict | list):
            yield from leaves(value, f"{path}/{key}")
        else:
            yield f"{path}/{key}", holder, key


def another(value):
    if isinstance(value, bool | int):
        return not value if isinstance(value, bool) else value + 1
    if "Exception." in value:
        return (
            "BlockException.TOO_MANY_UNCLES"
            if "MANY" not in value
            else "BlockException.UNKNOWN_PARENT"
        )
    if value.lstrip("-").isdigit() and len(value) < 8:
        return str(int(value) + 20)
    return "0x01" if value == "0x" else value[:-1] + ("2" if value[-1] == "1" else "1")


def unnoticed_changes(test, inert):
    """The paths, other than those that match `inert`, whose change leaves the test passing."""
    assert result_of(test).status == "pass"
    unnoticed = []
    for path, holder, key in leaves(test):
        if path.startswith("/_info") or inert.search(path):
            continue
        original = holder[key]
        holder[key] = another(original)
        status = result_of(test).status
        holder[key] = original
        assert status != "error", path
        if status == "pass":
            unnoticed.append(path)
    return unnoticed
