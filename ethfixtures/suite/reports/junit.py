"""The JUnit XML report, which CI services show."""

import shutil
import tempfile
from collections import Counter
from collections.abc import Sequence
from time import monotonic
from typing import IO
from xml.etree.ElementTree import Element, SubElement, tostring

from ethfixtures.suite.reports.setting import Setting
from ethfixtures.suite.reports.wording import ACCEPTED, full_text, printable, title
from ethfixtures.verifiers.results import Result, Status

_TAGS = {Status.FAIL: "failure", Status.KNOWN_FAILURE: "skipped", Status.SKIP: "skipped"}


class JUnitReport:
    """The totals come first in the file, so the cases wait on disk rather than in memory."""

    OPENING = rb"(<\?xml[^>]*>\s*)?<testsuites?[\s>]"

    def __init__(self, file: IO[bytes], setting: Setting) -> None:
        self._file = file
        self._setting = setting
        self._cases = tempfile.TemporaryFile()  # noqa: SIM115 - closed by `finish`
        self._counts: Counter[str] = Counter()
        self._began = monotonic()

    def add(self, results: Sequence[Result]) -> None:
        self._cases.writelines(_xml(self._case(result)) for result in results)

    def finish(self, notes: Sequence[str], *, succeeded: bool) -> None:
        counts = self._counts
        if not succeeded and not counts["failure"] + counts["error"]:
            # A CI service goes by the cases alone, and would show this run as green.
            reason = "; ".join(notes) or "no results"
            case = self._case(
                Result(path="ethfixtures", name="run", status=Status.ERROR, reason=reason)
            )
            case[0].text = None
            self._cases.write(_xml(case))
        totals = (
            f'name="ethfixtures" tests="{counts["testcase"]}" failures="{counts["failure"]}"'
            f' errors="{counts["error"]}" skipped="{counts["skipped"]}"'
            f' time="{monotonic() - self._began:.3f}"'
        )
        head = f'<?xml version="1.0" encoding="utf-8"?>\n<testsuites {totals}><testsuite {totals}>'
        self._file.write(f"{head}\n".encode())
        properties = Element("properties")
        for name, value in self._setting.tested.items():
            SubElement(properties, "property", name=name, value=printable(value))
        self._file.write(_xml(properties))
        with self._cases:
            self._cases.seek(0)
            shutil.copyfileobj(self._cases, self._file)
        output = Element("system-out")
        output.text = "\n".join(map(printable, notes))
        self._file.write(_xml(output) + b"</testsuite></testsuites>\n")

    def _case(self, result: Result) -> Element:
        path = printable(result.path)
        case = Element("testcase", classname=path, name=title(result).removeprefix(f"{path}::"))
        case.set("time", f"{result.seconds:.6f}")
        self._counts["testcase"] += 1
        if result.status is not Status.PASS:
            tag = _TAGS.get(result.status, "error")
            outcome = SubElement(case, tag, type=result.status, message=printable(result.reason))
            if result.status not in ACCEPTED:
                outcome.text = "\n".join(full_text(result, self._setting.flags))
            self._counts[tag] += 1
        return case


def _xml(element: Element) -> bytes:
    return f"{tostring(element, 'unicode')}\n".encode()
