"""A pytest plugin for running a client's own tests with Lacuna preloaded over the SuiteSparse in its wheel."""

import ctypes
import importlib
import os
import tomllib
from pathlib import Path

import pytest

GRB_NULL_POINTER = -2
MOST_PRIVATE_DETAILS = 10

EXPECTATIONS = tomllib.loads(Path(__file__).with_name("expectations.toml").read_text())
passed_tests: set[str] = set()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--client", choices=list(EXPECTATIONS), required=True)
    # python-graphblas draws its settings at random unless these options exist, and only its repository adds them.
    settings = {"backend": "suitesparse", "blocking": False, "mapnumpy": False, "randomly": False, "runslow": False}
    for name, value in settings.items():
        parser.addoption(f"--{name}", default=value)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "slow: left out")
    assert sum(len(client["private_details"]) for client in EXPECTATIONS.values()) <= MOST_PRIVATE_DETAILS


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    reasons = EXPECTATIONS[config.getoption("--client")]["private_details"]
    for item in items:
        if reason := reasons.get(f"{item.path.stem}::{item.name}"):
            item.add_marker(pytest.mark.xfail(reason=reason, strict=True))


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    if report.when == "call" and report.passed:
        passed_tests.add(report.nodeid)


def lacuna_did_the_work() -> bool:
    """The client holds Lacuna's objects, Lacuna was initialised, and the wheel's SuiteSparse never was."""
    package = importlib.import_module("suitesparse_graphblas")
    (path,) = Path(package.__path__[0]).with_suffix(".libs").glob("libgraphblas*")
    suitesparse = ctypes.CDLL(str(path), os.RTLD_NOLOAD)
    suitesparse.GB_Global_GrB_init_called_get.restype = ctypes.c_bool
    lacuna = ctypes.CDLL(os.environ["LACUNA_LIBRARY"], os.RTLD_NOLOAD)
    return (
        not suitesparse.GB_Global_GrB_init_called_get()
        and int(package.ffi.cast("size_t", package.lib.GrB_FP64)) == ctypes.c_size_t.in_dll(lacuna, "GrB_FP64").value
        and lacuna.GrB_Matrix_nvals(None, None) == GRB_NULL_POINTER
    )


def complaints(config: pytest.Config) -> list[str]:
    found = [] if lacuna_did_the_work() else ["SuiteSparse did the work, not Lacuna"]
    expectations = EXPECTATIONS[config.getoption("--client")]
    least = expectations["pass_on_suitesparse"] - len(expectations["private_details"])
    if len(passed_tests) < least and not config.getoption("-k"):
        found.append(f"{len(passed_tests)} tests passed, fewer than {least}")
    return found


def pytest_sessionfinish(session: pytest.Session) -> None:
    for complaint in complaints(session.config):
        print(f"\nFAILED: {complaint}")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
