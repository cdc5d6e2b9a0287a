from tests.samples import leaves, nudged, result_of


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
    return nudged(value)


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
