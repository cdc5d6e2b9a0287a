"""Writing a run's failures into a matcher file, and leaving the rest of its text as it is."""

import json
import os
import re
import tomllib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import PurePath
from typing import Any, NamedTuple

from ethfixtures.suite.matching.identity import BELOW, LiteralIds, lasting_id
from ethfixtures.suite.matching.matcher_file import VERSION
from ethfixtures.suite.matching.patterns import Subject
from ethfixtures.suite.reports.causes import Group, cause_of
from ethfixtures.suite.reports.wording import ACCEPTED, printable
from ethfixtures.verifiers.results import Case, Result, Status, case_id

_CAUSE, _ABOUT = "# Cause: ", "# About: "
_STRING = r'"""(?:\\.|[^\\])*?"{3,5}|\'\'\'.*?\'{3,5}|"(?:\\.|[^"\\])*"|\'[^\']*\''
_TOKEN = re.compile(
    rf"(?P<comment>#[^\n]*)|(?P<string>{_STRING})(?P<comma>[ \t]*,)?"
    r"|(?P<header>^[ \t]*\[\[)|(?P<ids>^[ \t]*ids[ \t]*=[ \t]*\[)|(?P<end>\])",
    re.MULTILINE | re.DOTALL,
)
# What else a wrong root brings with it, once a release spells that out.
_CONSEQUENCES = {"hash": ("state*", "receipt*"), "blocks*": ("postState*",)}


class Saved(NamedTuple):
    text: str
    added: int
    removed: int
    left: int  # Failures that no entry can accept, such as a pass that a pattern forbids.


class _Entry(NamedTuple):
    """What the failures of one block share."""

    cause: str
    status: Status


class Acceptance:
    """Takes every result of a run that went by the file's rules, and gives the file's new text."""

    def __init__(self, text: str, roots: Iterable[str]) -> None:
        self._text = text or f"version = {VERSION}\n"
        self._roots = sorted((PurePath(root).as_posix() for root in roots), key=len)
        try:
            rules = tomllib.loads(f"{self._text}\n[[fails]]")["fails"]
        except tomllib.TOMLDecodeError:
            raise ValueError("to be added to, a file needs [[fails]] blocks, not a list") from None
        strict = (id_ for rule in rules if not rule.get("lenient") for id_ in rule.get("ids", ()))
        self._listed = LiteralIds((0, id_) for id_ in strict)
        self._paths: defaultdict[str, set[str]] = defaultdict(set)  # Of each lasting id.
        self._failures: list[Result] = []
        self._met: defaultdict[str, list[Result]] = defaultdict(list)  # For each listed id.
        self._schemes: set[str] = set()
        self._left = 0

    def add(self, results: Sequence[Result]) -> None:
        for each in results:
            self._paths[lasting_id(each.path, each.name, each.fork, each.index)].add(each.path)
            self._schemes.add(each.scheme)
            if each.status in (Status.PASS, Status.SKIP):
                continue
            file = Subject(self._below(each.path), f"{each.path}\n{os.path.abspath(each.path)}")
            case = Case(each.fork, each.index)
            listed = [id_ for _, id_ in self._listed.naming(file, each.name, case, each.scheme)]
            for id_ in listed:
                self._met[id_].append(each)
            if each.status is Status.FAIL and not each.mismatches:  # It passed.
                self._left += not listed
            elif each.status not in ACCEPTED:
                self._failures.append(each)

    def saved(self, groups: Mapping[str, Group]) -> Saved:
        """An id stays unless the run has shown it to be stale: the run may be of a part."""
        stale = {
            id_: self._ids([each for each in met if each.status is Status.KNOWN_FAILURE])
            for id_, met in self._met.items()
            if any(each.status is not Status.KNOWN_FAILURE for each in met)
        }
        fresh: defaultdict[_Entry, list[Result]] = defaultdict(list)
        for each in self._failures:
            fresh[_Entry(cause_of(each), each.status)].append(each)
        added = sum(len(self._ids(results)) for results in fresh.values())

        def joining(block: str, rule: Mapping[str, Any]) -> list[str]:
            for entry, results in fresh.items():
                has_cause = f"{_CAUSE}{printable(entry.cause)}\n" in block
                if has_cause and _takes(rule, entry.status, _claims(results)):
                    return self._ids(fresh.pop(entry))
            return []

        text = "".join(_updated(block, stale, joining) for block in _blocks(self._text))
        for entry, results in sorted(fresh.items(), key=lambda each: (-len(each[1]), each[0])):
            block = _block(entry, groups.get(entry.cause), _claims(results), self._ids(results))
            text = f"{text.rstrip()}\n\n{block}"
        return Saved(text, added, len(stale), self._left)

    def _ids(self, results: Iterable[Result]) -> list[str]:
        """A storage variant is named only for a case that has not failed alike under all."""
        schemes: defaultdict[str, set[str]] = defaultdict(set)
        for each in results:
            schemes[self._id(each)].add(each.scheme)
        every = self._schemes - {""}
        return sorted(
            f"{id_}/{scheme}" if scheme else id_
            for id_, failing in schemes.items()
            for scheme in ({""} if failing == every else failing)
        )

    def _id(self, result: Result) -> str:
        """With as little of the path as tells the case from its namesakes."""
        path, rest = result.path, (result.name, result.fork, result.index)
        others = self._paths[short := lasting_id(path, *rest)] - {path}
        if not others:
            return short
        below = self._below(path)
        return case_id(path if below in map(self._below, others) else BELOW + below, *rest)

    def _below(self, path: str) -> str:
        for root in self._roots:
            if root == "." and not os.path.isabs(path):
                return path
            if path.startswith(f"{root.rstrip('/')}/"):
                return path.removeprefix(root).lstrip("/")
        return path.rpartition("/")[2]


def _claims(results: Iterable[Result]) -> list[str]:
    """The kinds of claim that fail. Their values and positions change from release to release."""
    claims = (mismatch.claim for result in results for mismatch in result.mismatches)
    kinds = {re.sub(r"(?s)[\[.].*", "*", claim) for claim in claims}
    return sorted(kinds.union(*(_CONSEQUENCES.get(kind, ()) for kind in kinds)))


def _takes(rule: Mapping[str, Any], status: Status, claims: Iterable[str]) -> bool:
    """Whether more ids in this rule would accept these failures."""
    stated = rule.get("claim", [])
    is_plain = rule.keys() <= {"ids", "reason", "claim", "status", "lenient"}
    covered = set(claims) <= ({stated} if isinstance(stated, str) else set(stated))
    return is_plain and covered and rule.get("status", Status.FAIL) == status


def _blocks(text: str) -> Iterator[str]:
    """The text, cut before each rule."""
    starts = [token.start() for token in _TOKEN.finditer(text) if token["header"]]
    return (text[start:end] for start, end in zip([0, *starts], [*starts, None], strict=True))


def _updated(
    block: str,
    stale: Mapping[str, Sequence[str]],
    joining: Callable[[str, Mapping[str, Any]], list[str]],
) -> str:
    """One rule's text, with each stale id replaced and new ones added."""
    if not re.match(r"\s*\[\[\s*fails\s*\]\]", block):
        return block
    [rule] = tomllib.loads(block)["fails"]
    if not rule.get("ids"):
        return block
    new = joining(block, rule)
    stale = {} if rule.get("lenient") else stale
    if not new and all(stale.get(id_) == [] for id_ in rule["ids"]):
        comments = (token["comment"] for token in _TOKEN.finditer(block) if token["comment"])
        return "".join(f"{each}\n" for each in comments if not each.startswith((_CAUSE, _ABOUT)))
    is_inside = False

    def edited(token: re.Match[str]) -> str:
        nonlocal is_inside
        is_inside = bool(token["ids"]) or (is_inside and not token["end"])
        if token["ids"]:
            return token[0] + "".join(f"\n  {_quoted(id_)}," for id_ in new)
        if is_inside and token["string"]:
            id_ = tomllib.loads(f"id = {token['string']}")["id"]
            if id_ in stale:
                return "\n  ".join(f"{_quoted(each)}," for each in stale[id_]) or "\0"
        return token[0]

    return re.sub(r"(?m)^[ \t]*\0[ \t\0]*\n|\0[ \t]*", "", _TOKEN.sub(edited, block))


def _block(entry: _Entry, group: Group | None, claims: Sequence[str], ids: Iterable[str]) -> str:
    about = group.about() if group else []
    lines = [
        "[[fails]]",
        _CAUSE + printable(entry.cause),
        *(_ABOUT + printable(line) for line in about),
        f"reason = {_quoted(entry.cause)}",
        f"claim = [{', '.join(map(_quoted, claims))}]" if claims else f'status = "{entry.status}"',
        # A slow case may well finish in time on another day.
        f"lenient = {str(entry.status is Status.TIMEOUT).lower()}",
        "ids = [",
        *(f"  {_quoted(id_)}," for id_ in ids),
        "]",
    ]
    return "\n".join(lines) + "\n"


def _quoted(text: str) -> str:
    """JSON's strings are TOML's, but for DEL."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
