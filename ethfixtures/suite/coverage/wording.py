"""Coverage as lines for a terminal, and as JSON."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from textwrap import wrap

from attrs import asdict

from ethfixtures.suite.reports.wording import printable
from ethfixtures.verifiers.coverage.api import Coverage, Mutation
from ethfixtures.verifiers.coverage.targets import KINDS

_WIDTH = 100


def as_json(found: Coverage) -> dict[str, object]:
    record: dict[str, object] = {
        "cases": found.cases,
        "percent": found.percent,
        "reached": found.reached,
        "unreached": found.unreached,
    }
    if found.mutations is None:
        return record
    return record | {
        "noticed": found.noticed,
        "unnoticed": found.unnoticed,
        "unnoticeable": found.unnoticeable,
        "mutations": list(map(asdict, found.mutations)),
    }


def headline(found: Coverage) -> str:
    done, possible = found.score
    share = f"{1000 * done // possible / 10:g}%" if possible else "100%"  # Never rounded up.
    what = "reached" if found.mutations is None else "rules noticed"
    return f"{done:,} of {possible:,} {what} ({share})"


def table(forks: Mapping[str, Coverage]) -> list[str]:
    rows = [["fork", "cases", *KINDS, ""]]
    for name, found in forks.items():
        kinds = ([n for each, n in found.reach.items() if each.kind == kind] for kind in KINDS)
        shares = (f"{sum(map(bool, each))}/{len(each)}" if each else "-" for each in kinds)
        rows.append([printable(name), f"{found.cases:,}", *shares, headline(found)])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(
            (row[0].ljust(widths[0]), *map(str.rjust, row[1:-1], widths[1:]), row[-1])
        ).rstrip()
        for row in rows
    ]


def details(name: str, found: Coverage, *, verbose: bool) -> Iterator[str]:
    """What is missing; if `verbose`, also what is not."""
    if verbose:
        yield from _section(f"{name} reaches", _targets(found, reached=True))
    yield from _section(f"{name} does not reach", _targets(found, reached=False))
    changes = found.mutations or ()
    if verbose:
        noticed = [f"{_name(each)}  by {each.noticed_by}" for each in changes if each.noticed_by]
        yield from _section(f"{name} notices", noticed)
        excused = (each for each in changes if each.unnoticeable and not each.noticed_by)
        reasons = [f"{_name(each)}  as {each.unnoticeable}" for each in excused]
        yield from _section(f"No test of {name} could notice", reasons)
    gaps = [
        f"{rule}: {', '.join(missed)}"
        for rule, its in found.rules.items()
        if (missed := [each.change for each in its if each.is_gap])
    ]
    yield from _section(f"{name} does not notice", gaps)
    undecided = [
        f"{_name(each)}  in {len(each.undecided):,} cases, such as {each.undecided[0]}"
        for each in changes
        if each.undecided and each.is_gap
    ]
    yield from _section(f"{name} gives no verdict on", undecided)


def _name(mutation: Mutation) -> str:
    return f"{mutation.rule}: {mutation.change}"


def _section(title: str, lines: Sequence[str]) -> Iterator[str]:
    if lines:
        yield from (printable(title), *(f"  {printable(line)}" for line in lines), "")


def _targets(found: Coverage, *, reached: bool) -> list[str]:
    """By kind and ending. An opcode or precompile that never runs is named once."""
    run = {target.subject for target, count in found.reach.items() if count}
    groups: defaultdict[tuple[int, str], dict[str, None]] = defaultdict(dict)
    for (kind, subject, ending), count in found.reach.items():
        if bool(count) == reached:
            label = f"{kind}, {ending}" if ending and subject in run else kind
            short = subject.split(" ", 2)[-1].rpartition("Exception.")[2]
            groups[KINDS.index(kind), label][short] = None
    return [
        line
        for (_, label), names in sorted(groups.items())
        for line in wrap(f"{label}: {' '.join(names)}", _WIDTH - 2, subsequent_indent="    ")
    ]
