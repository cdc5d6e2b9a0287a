"""Finding the few of many regular expressions that could match a text, without trying each."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping

_GRAM = 4
_FEW = 16
_TOKEN = re.compile(
    r"(?P<plain>[^\\\[(){|.^$*+?\n]|\\[^A-Za-z0-9\n])"
    r"|(?P<repeat>[*+?]|\{[\d,]*\})"
    r"|\[\^?\]?(?:\\.|[^\]\\])*\]"
    # Flags and comments change how the rest is read, and these escapes run on for several letters.
    r"|(?P<opaque>\(\?[aiLmsux#-]|\\[xuUN0-9])"
    r"|\\?.",
    re.DOTALL,
)


def grams_of(text: str) -> set[str]:
    return {text[at : at + _GRAM] for at in range(len(text) - _GRAM + 1)}


def required_texts(pattern: str) -> Iterator[str]:
    """Texts that every match of the pattern holds. None, where that is not plain to see."""
    runs, depth = [""], 0
    for token in _TOKEN.finditer(pattern):
        if token["opaque"] or (token[0] == "|" and not depth):
            return
        depth += (token[0] == "(") - (token[0] == ")")
        if token["plain"] and not depth:
            runs[-1] += token[0][-1]
        else:
            runs[-1:] = runs[-1][:-1] if token["repeat"] else runs[-1], ""
    yield from filter(None, runs)


class Shortlist:
    """Files each numbered pattern under the rarest few letters that its matches must hold."""

    def __init__(self, patterns: Mapping[int, str]) -> None:
        self._always: list[int] = []
        self._filed: dict[str, list[int]] = {}
        if len(patterns) <= _FEW:
            self._always += patterns
            return
        needs = {
            number: set().union(*map(grams_of, required_texts(pattern)))
            for number, pattern in patterns.items()
        }
        counts = Counter(gram for grams in needs.values() for gram in grams)
        for number, grams in needs.items():
            if grams:
                self._filed.setdefault(min(grams, key=counts.__getitem__), []).append(number)
            else:
                self._always.append(number)

    def candidates(self, grams: Callable[[], set[str]]) -> list[int]:
        """The numbers of all the patterns that match a text with these grams, and of few others."""
        shared = self._filed.keys() & grams() if self._filed else ()
        return [*self._always, *(number for gram in shared for number in self._filed[gram])]
