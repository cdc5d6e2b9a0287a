"""One session for each check. Plain `nox` runs the linters and tests both builds."""

import hashlib
import os
import re
import shutil
from pathlib import Path

import nox

nox.options.sessions = ["lint", "tests"]
nox.options.reuse_venv = "yes"

ROOT = Path(__file__).parent
PROJECT = nox.project.load_toml(ROOT / "pyproject.toml")
EELS = "ethereum-execution==2.20.0"  # Its pins clash with ours, so it gets its own environment.
GETH = "github.com/ethereum/go-ethereum/cmd/evm@v1.17.12"
PLATFORMS = [
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
    "aarch64-unknown-linux-musl",
    "x86_64-apple-darwin",
    "aarch64-apple-darwin",
]
ALL_EXTRAS = ",".join(PROJECT["project"]["optional-dependencies"])
# Elsewhere the extra has no wheel, and a newcomer's first command must not need a compiler.
ETHASH_IF_BUILT = "ethash; python_version < '3.14' and platform_machine == 'x86_64'"

# Keeps the uncompiled sources here from hiding the installed package.
INSTALLED = {"PYTHONSAFEPATH": "1"}


def install(session: nox.Session, extras: str, *packages: str, compiler: bool = True) -> None:
    """Install the project, unless this environment already has these very sources."""
    wheel = build_wheel(session, compiler)
    wanted = repr((wheel, extras, packages))
    stamp = Path(session.virtualenv.location, "installed")
    if not stamp.exists() or stamp.read_text() != wanted:
        session.install(f"{wheel}[{extras}]" if extras else str(wheel), *packages)
        session.install("--force-reinstall", "--no-deps", str(wheel))  # Its version is the same.
        stamp.write_text(wanted)


def build_wheel(session: nox.Session, compiler: bool) -> Path:
    """Compiling takes a minute, so sessions share a wheel for as long as the sources stay."""
    files = [ROOT / "pyproject.toml", ROOT / "setup.py"]
    files += sorted(path for path in (ROOT / "ethfixtures").rglob("*.*") if path.suffix != ".pyc")
    digest = hashlib.sha256(b"".join(bytes(path) + path.read_bytes() for path in files))
    python = session.run("python", "-VV", silent=True, log=False)
    digest.update(str(python).encode())
    kind = session.cache_dir.absolute() / ("compiled" if compiler else "pure")
    folder = kind / digest.hexdigest()[:16]
    if not any(folder.glob("*.whl")):
        shutil.rmtree(kind, ignore_errors=True)
        session.install("build")
        if compiler:
            session.log("Compiling ethfixtures. This takes about a minute.")
        # By way of the source package, so that nothing of an earlier build gets in.
        command = ["python", "-P", "-m", "build", f"--outdir={folder}", str(ROOT)]
        session.run(*command, env={} if compiler else {"CC": "no-compiler"}, silent=True)
    return next(folder.glob("*.whl"))


def group(name: str) -> tuple[str, ...]:
    return nox.project.dependency_groups(PROJECT, name)


@nox.session
def fixtures(session: nox.Session) -> None:
    """Verify our fixtures, or those named after `--`, under all four storage variants."""
    install(session, "", ETHASH_IF_BUILT)
    session.chdir(session.invoked_from)
    fallback = {"ETHFIXTURES_PATH": str(ROOT / "fixtures")}  # Also where only options are given.
    session.run("ethfixtures", "run", "--schemes=all", *session.posargs, env=fallback)


@nox.session
def lint(session: nox.Session) -> None:
    """Check style, types and the direction of imports."""
    extras = PROJECT["project"]["optional-dependencies"].values()
    needed = [*PROJECT["project"]["dependencies"], *(each for extra in extras for each in extra)]
    session.install(*needed, *group("lint"))
    session.run("ruff", "check")
    session.run("ruff", "format", "--check")
    session.run("mypy", "--strict", "ethfixtures", "tests/typing/usage.py")
    session.run("lint-imports", "--no-cache")


@nox.session
@nox.parametrize("build", ["compiled", "pure"], ids=["compiled", "pure"])
def tests(session: nox.Session, build: str) -> None:
    """Run the tests and the seeded properties on one build. The pure one sees no C compiler."""
    install(session, ALL_EXTRAS, *group("test"), compiler=build == "compiled")
    arguments = session.posargs or ["--numprocesses=auto"]
    session.run("pytest", *arguments, env={**INSTALLED, "ETHFIXTURES_BUILD": build})


# Quick tests, chosen for the libraries that they call.
LOWEST_TESTS = [
    "tests/cli/test_help.py",
    "tests/cli/test_run.py::test_a_terminal_gets_a_progress_bar",
    "tests/coverage/test_command.py::test_the_page_has_a_cell_for_each_rule_and_fork_and_keeps_names_text",
    "tests/drafts/test_drafts.py::test_abi_values",
    "tests/precompiles/test_routines.py",
    "tests/suite/test_running.py::test_dask_workers_need_no_shared_disk",
    "tests/test_build.py::test_the_examples_are_installed_and_pass",
    "tests/cli/test_fetch.py::test_the_latest_release_is_the_highest_version_and_is_cached_as_that",
]


@nox.session
def lowest(session: nox.Session) -> None:
    """Build and test without compiling, on the lowest version that we declare of everything."""
    project = PROJECT["project"]
    declared = [*project["dependencies"], *PROJECT["build-system"]["requires"]]
    declared += [each for extra in project["optional-dependencies"].values() for each in extra]
    pins = [re.sub(r"^([\w-]+)>=", r"\1==", each) for each in declared]
    session.install("uv")
    installing = ["uv", "pip", "install", "--quiet", "--python", session.virtualenv.location]
    session.run(*installing, *pins, *group("test"), "build")
    folder = Path(session.create_tmp(), "dist").absolute()
    shutil.rmtree(folder, ignore_errors=True)
    building = ["python", "-P", "-m", "build", "--no-isolation", f"--outdir={folder}", str(ROOT)]
    session.run(*building, env={"ETHFIXTURES_PURE": "1"}, silent=True)
    session.run(*installing, "--reinstall", "--no-deps", str(next(folder.glob("*.whl"))))
    arguments = session.posargs or LOWEST_TESTS
    session.run("pytest", *arguments, env={**INSTALLED, "ETHFIXTURES_BUILD": "pure"})


@nox.session
def wheels(session: nox.Session) -> None:
    """Check that every dependency has a wheel for each Python and platform that we name."""
    session.install("uv")
    resolving = ["uv", "pip", "compile", "pyproject.toml"]
    newest = Path(session.create_tmp(), "newest.txt")
    for python in nox.project.python_versions(PROJECT):
        for platform in PLATFORMS:
            target = [f"--python-version={python}", f"--python-platform={platform}"]
            # pip takes the newest release, wheel or not, so that is the one that must have one.
            newest.unlink(missing_ok=True)
            session.run(*resolving, *target, f"--output-file={newest}", silent=True)
            session.run(*resolving, *target, f"-c{newest}", "--only-binary=:all:", silent=True)


@nox.session
def properties(session: nox.Session) -> None:
    """Run the properties: seeded and quick or, with `-- --long`, random and long."""
    install(session, ALL_EXTRAS, *group("test"))
    profile = "long" if "--long" in session.posargs else "quick"
    others = [argument for argument in session.posargs if argument != "--long"]
    session.run("pytest", "properties", f"--hypothesis-profile={profile}", *others, env=INSTALLED)


@nox.session
def corpus(session: nox.Session) -> None:
    """Verify the published fixtures in $ETHFIXTURES_CORPUS, and count their cases."""
    if "ETHFIXTURES_CORPUS" not in os.environ:
        session.error("set ETHFIXTURES_CORPUS to the folder of published fixtures")
    install(session, "ethash", *group("test"))
    session.run("pytest", "-m", "whole_corpus", "--durations=0", *session.posargs, env=INSTALLED)


@nox.session
def clients(session: nox.Session) -> None:
    """Compare with geth, which Go builds: quickly or, with `-- --long`, at full size."""
    install(session, ALL_EXTRAS, *group("test"))
    folder = Path(session.cache_dir, "geth").absolute()
    session.run("go", "install", GETH, env={"GOBIN": str(folder)}, external=True)
    geth, is_long = str(folder / "evm"), "--long" in session.posargs
    session.run("pytest", "-m", "clients", env={**INSTALLED, "ETHFIXTURES_GETH": geth})
    generated = ["python", "benchmarks/agreement.py", geth, "--avoid=bare_storage", "--variants=3"]
    cases, chains = (200_000, 10_000) if is_long else (1500, 150)
    session.run(*generated, "--fork=Amsterdam", f"--cases={cases}")
    session.run(*generated, "--fork=Amsterdam", f"--cases={chains}", "--chains")
    traced = ["fixtures/state", "--cases=1000" if is_long else "--cases=20"]
    if is_long:
        session.run(*generated, "--cases=50000")
    if is_long and "ETHFIXTURES_CORPUS" in os.environ:
        traced = [os.path.join(os.environ["ETHFIXTURES_CORPUS"], "amsterdam"), "--files=1500"]
    session.run("python", "benchmarks/traces.py", geth, *traced)


def eels_program(session: nox.Session) -> Path:
    eels = Path(session.cache_dir, "eels").absolute()
    if not (eels / "bin/ethereum-spec-evm").exists():
        session.run("python", "-m", "venv", str(eels))
        session.run(str(eels / "bin/pip"), "install", "--quiet", EELS, external=True)
    return eels / "bin/ethereum-spec-evm"


@nox.session
def benchmarks(session: nox.Session) -> None:
    """Time ethfixtures beside its peers: `-- CORPUS [--geth PATH] [--evmone PATH] ...`."""
    install(session, "", *group("benchmarks"))
    session.chdir(session.invoked_from)
    script = str(ROOT / "benchmarks/peers.py")
    session.run("python", script, *session.posargs)


@nox.session
def refill(session: nox.Session) -> None:
    """Write fixtures/ again from its drafts: `-- [--geth EVM] [--stablenet EVM] [NAME ...]`."""
    install(session, "py-ecc")
    eels = f"--eels={eels_program(session)}"
    session.run("python", "-m", "fixtures.sources.refill", eels, *session.posargs)
