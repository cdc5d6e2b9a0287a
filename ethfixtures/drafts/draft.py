"""What every draft has, and filling one."""

from collections.abc import Iterable, Sequence
from typing import ClassVar, Literal, get_args, overload

from attrs import evolve, field, frozen

from ethfixtures.drafts.expectations import Expect, expectations
from ethfixtures.drafts.values import Party, several
from ethfixtures.engines.builtin import BUILT_IN
from ethfixtures.engines.protocol import Engine
from ethfixtures.forks.fork import Fork
from ethfixtures.forks.names import GivenForks
from ethfixtures.models.anzeon import Contracts
from ethfixtures.models.arguments import require
from ethfixtures.models.blockchain import BlockchainTest
from ethfixtures.models.config import Config
from ethfixtures.models.engine import EngineTest
from ethfixtures.models.primitives import Json
from ethfixtures.models.state import StateTest
from ethfixtures.models.transaction import TransactionTest
from ethfixtures.models.value import Value
from ethfixtures.verifiers.filling.api import fork_names, options_for
from ethfixtures.verifiers.filling.errors import FillError, refusing
from ethfixtures.verifiers.filling.filled import Fillable, Filled, Format
from ethfixtures.verifiers.filling.intent import is_among
from ethfixtures.verifiers.options import Options


def _forks(given: str | Fork | Iterable[str | Fork]) -> tuple[str | Fork, ...]:
    return several("forks", given, str | Fork)


def _parties(given: Party | Iterable[Party]) -> tuple[Party, ...]:
    return several("accounts", given, Party)


@frozen
class Draft(Value):
    """A test that says what it means. See `StateDraft` and `ChainDraft`."""

    formats: ClassVar[tuple[Format, ...]]
    """Those that it can be written in, its own first."""

    name: str
    forks: tuple[str | Fork, ...] = field(default=(), kw_only=True, converter=_forks)
    """Names, ranges such as `"Cancun.."`, transitions, or forks of your own."""
    expect: tuple[Expect, ...] = field(default=(), kw_only=True, converter=expectations)
    accounts: tuple[Party, ...] = field(default=(), kw_only=True, converter=_parties)
    """Accounts to start with, besides those that the draft mentions."""
    description: str = field(default="", kw_only=True)
    config: Config | None = field(default=None, kw_only=True)

    def __attrs_post_init__(self) -> None:
        require("name", self.name, str, "a string, which comes first")
        fork_names(self.forks)

    @overload
    def fill(
        self,
        *forks: str | Fork,
        format: Literal["state"],
        engine: Engine | str = ...,
        own: GivenForks = ...,
        contracts: Contracts | None = ...,
    ) -> Sequence[StateTest]: ...
    @overload
    def fill(
        self,
        *forks: str | Fork,
        format: Literal["blockchain"],
        engine: Engine | str = ...,
        own: GivenForks = ...,
        contracts: Contracts | None = ...,
    ) -> Sequence[BlockchainTest]: ...
    @overload
    def fill(
        self,
        *forks: str | Fork,
        format: Literal["engine"],
        engine: Engine | str = ...,
        own: GivenForks = ...,
        contracts: Contracts | None = ...,
    ) -> Sequence[EngineTest]: ...
    @overload
    def fill(
        self,
        *forks: str | Fork,
        format: Literal["transaction"],
        engine: Engine | str = ...,
        own: GivenForks = ...,
        contracts: Contracts | None = ...,
    ) -> Sequence[TransactionTest]: ...
    @overload
    def fill(
        self,
        *forks: str | Fork,
        format: Format | None = ...,
        engine: Engine | str = ...,
        own: GivenForks = ...,
        contracts: Contracts | None = ...,
    ) -> Sequence[Fillable]: ...
    def fill(
        self,
        *forks: str | Fork,
        format: Format | None = None,
        engine: Engine | str = BUILT_IN,
        own: GivenForks = (),
        contracts: Contracts | None = None,
    ) -> Sequence[Fillable]:
        """Its tests for these forks, or else for its own. Raises `FillError` if not as meant."""
        if format not in (None, *self.formats):
            known = get_args(Format) if format not in get_args(Format) else self.formats
            raise FillError(f"the format must be one of {', '.join(known)}, not {format!r}")
        names = fork_names(forks or self.forks)
        options = options_for(forks, engine, own, contracts)
        filled = self.filled(names, format or self.formats[0], options)
        if not filled:
            raise FillError("none of the forks has an Engine API")
        return [each.test for each in filled]

    def forks_among(self, names: Sequence[str]) -> list[str]:
        """Those of the names that it is written for; without any, all its own."""
        if not names:
            return fork_names(self.forks)
        own = ",".join(each if isinstance(each, str) else each.name for each in self.forks)
        return [name for name in names if not own or is_among(name, own)]

    def options(self, given: Options) -> Options:
        """With its own forks known."""
        if not any(isinstance(each, Fork) for each in self.forks):
            return given
        return evolve(given, forks=options_for(self.forks, given.engine, given.forks).forks)

    def filled(self, names: Sequence[str], format_name: Format, options: Options) -> list[Filled]:
        info: dict[str, Json] = {"description": self.description} if self.description else {}
        with refusing():
            return self._filled(names, format_name, info, self.options(options))

    def _filled(
        self, names: Sequence[str], format_name: Format, info: dict[str, Json], options: Options
    ) -> list[Filled]:
        raise NotImplementedError
