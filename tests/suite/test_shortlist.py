import re

from hypothesis import given, settings
from hypothesis import strategies as st

from ethfixtures.suite.cases import selected_under
from ethfixtures.suite.job import Job
from ethfixtures.suite.matching import rules
from ethfixtures.suite.matching.matcher import Matcher
from ethfixtures.suite.matching.shortlist import required_texts
from tests.runs import state_test, write

PARTS = [
    *"ab.|()*+?^$]{",
    "ab",
    "(?:",
    "(?i)",
    "(?!",
    "[a(]",
    "[]|]",
    "{0,2}",
    r"\.",
    r"\w",
    r"\x61",
]


@settings(max_examples=1000)
@given(st.lists(st.sampled_from(PARTS), max_size=7).map("".join))
def test_a_match_holds_every_text_that_is_called_required(pattern):
    try:
        search = re.compile(pattern).search
    except re.error:
        return
    for text in ("", "a", "b", "A", "ab", "ba", "aab", "abab", "a.b", "AB", "b]", "a{", "(b"):
        assert not search(text) or all(each in text for each in required_texts(pattern))


def test_a_case_meets_only_the_rules_that_could_match_it(here, monkeypatch):
    names = [f"x.py::test_{number:03}[fork_Cancun]" for number in range(200)]
    write("suite/a.json", dict.fromkeys([*names, "other"], state_test()))
    matcher = Matcher()
    for at, name in enumerate(names):
        forms = (f"^{re.escape(name)}$", re.escape(f"suite/a.json::{name}/Cancun/0"))
        matcher = matcher.skip_load(forms[at % 2], name, file="a.json" * (at % 3 == 0))
    searches, matches = [], rules.matches
    monkeypatch.setattr(rules, "matches", lambda *given: searches.append(1) or matches(*given))
    found = selected_under(["suite"], Job(rules=matcher.rules))
    assert [loaded.skip_reason(case) for loaded, case in found] == [*names, None]
    assert len(searches) < 5 * len(names)
