from ethfixtures import Opcode, Precompile, fork_named

FORKS = [
    fork_named("Cancun")
    .derive("Cheap", max_code_size=65_536)
    .with_opcode_gas(ADD=1)
    .with_gas(cold_sload=1000)
    .with_opcodes("CLZ", Opcode(0x0C, "MAX", gas=3, pops=2, pushes=1, run=lambda a, b: [max(a, b)]))
    .with_precompiles(Precompile(0x99, "reverse", base_gas=15, run=lambda data: data[::-1]))
]
