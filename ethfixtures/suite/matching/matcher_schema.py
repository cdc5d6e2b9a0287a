"""What a matcher file may hold. The tests check the default files, so that no run has to."""

from typing import Annotated, Any

from attrs import asdict, frozen

from ethfixtures.models import scalars
from ethfixtures.models.config import Config
from ethfixtures.models.converter import structure_strictly
from ethfixtures.models.layout import Key, Number, Spelling


def _claims(value: object, _: object) -> tuple[str, ...]:
    return tuple(map(scalars.text, value if isinstance(value, list) else [value]))


@frozen(kw_only=True)
class _Only:
    pattern: str


@frozen(kw_only=True)
class _Entry:
    pattern: str = ""
    file: str = ""
    reason: str = ""


@frozen(kw_only=True)
class _Conditional(_Entry):
    ids: tuple[str, ...] = ()
    info: str = ""
    with_code: Annotated[str, Key("with_code")] = ""
    without_code: Annotated[str, Key("without_code")] = ""


@frozen(kw_only=True)
class _Failure(_Conditional):
    claim: Annotated[tuple[str, ...], Spelling(_claims, list)] = ()
    status: str = "fail"
    lenient: bool = False
    expected: str | None = None
    found: str | None = None


@frozen(kw_only=True)
class _Configured(_Entry):
    config: Config


@frozen(kw_only=True)
class _Document:
    version: Number
    defaults: bool = True
    skip_load: Annotated[tuple[_Conditional, ...], Key("skip_load")] = ()
    skip_foreign: Annotated[tuple[_Entry, ...], Key("skip_foreign")] = ()
    skip_failed: Annotated[tuple[_Conditional, ...], Key("skip_failed")] = ()
    slow: tuple[_Conditional, ...] = ()
    run_only: Annotated[tuple[_Only, ...], Key("run_only")] = ()
    fails: tuple[_Failure, ...] = ()
    config: tuple[_Configured, ...] = ()


def checked(table: dict[str, Any]) -> dict[str, Any]:
    """The table with every key spelt as usual. A fault is a ValueError that names its place."""
    document = structure_strictly(_Document, table)
    return {
        key: [asdict(entry, recurse=False) for entry in held] if isinstance(held, tuple) else held
        for key, held in asdict(document, recurse=False).items()
    }
