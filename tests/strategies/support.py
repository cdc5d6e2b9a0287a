"""Engines with and without a fault, for differential testing to tell apart."""

from ethfixtures import Engine, UnsupportedCaseError
from ethfixtures.engines.builtin import BUILT_IN
from ethfixtures.state.scheme import DEFAULT_SCHEME


class Faithful(Engine):
    def execute(self, case):
        return BUILT_IN.load(case.pre, DEFAULT_SCHEME)(case)


class Spendthrift(Faithful):
    """Charges one gas too much for ADD."""

    def execute(self, case):
        fields = "test expectation fork block transaction sender undecodable config tracer"
        given = {name: getattr(case, name) for name in fields.split()}
        return super().execute(type(case)(**given | {"fork": case.fork.with_opcode_gas(ADD=4)}))


class Crashing(Engine):
    def execute(self, case):
        raise RuntimeError("on fire")


class Unwilling(Engine):
    def execute(self, case):
        raise UnsupportedCaseError("not today")
