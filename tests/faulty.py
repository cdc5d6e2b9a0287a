"""Our own engine with one wrong rule, for causes to be found and tests to be shrunk."""

from attrs import evolve

from ethfixtures import Opcode
from ethfixtures.engines.builtin import BuiltInEngine

_FIELDS = "test expectation fork block transaction sender undecodable config tracer"


class Faulty(BuiltInEngine):
    def altered(self, fork):
        return fork

    def load(self, accounts, scheme):
        execute = super().load(accounts, scheme)

        def altered(case):
            given = {name: getattr(case, name) for name in _FIELDS.split()}
            return execute(type(case)(**given | {"fork": self.altered(case.fork)}))

        return altered

    def open_chain(self, genesis, accounts, settings, scheme):
        steps = settings.schedule.activations
        steps = tuple(evolve(each, fork=self.altered(each.fork)) for each in steps)
        settings = evolve(settings, schedule=evolve(settings.schedule, activations=steps))
        return super().open_chain(genesis, accounts, settings, scheme)


class Dear(Faulty):
    """Charges too much for ADD, and MUL gives a sum."""

    def altered(self, fork):
        summing = Opcode(0x02, "MUL", 5, 2, 1, lambda a, b: [(a + b) % 2**256])
        return fork.with_opcode_gas(ADD=4).with_opcodes(summing)


class Blind(Dear):
    traces = False


class Wasteful(Faulty):
    def altered(self, fork):
        return fork.with_opcode_gas(MSTORE=4, POP=3)


class Taxing(Faulty):
    def altered(self, fork):
        return fork.with_gas(transaction=21_001)
