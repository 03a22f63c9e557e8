"""Runs every test on each backend, in one process."""

import gc
import os
import shutil
import signal
import threading
import traceback
from pathlib import Path

import pytest
from backends import using
from helpers import KATAGO_SETTINGS
from hypothesis import HealthCheck, settings

# "128" and "none" are the compiled core with those kernels, in place of the best that the processor has.
BACKENDS = os.environ.get("PONNUKI_TEST_BACKENDS", "cython,128,none,python").split(",")

SECONDS_TO_REPEAT = 10  # a Ctrl-C is lost if it lands in a finalizer

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--thorough", action="store_true", help="run the exhaustive and random tests at full size"
    )
    parser.addoption("--store-answers", action="store_true", help="accept new answers of the heuristics")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """Many tests wait for a clock or a subprocess, so one extra worker keeps the cores busy."""
    return (os.cpu_count() or 1) + 1


def pytest_collection_finish():
    """The collector need not walk pytest's own objects again and again."""
    gc.freeze()


@pytest.fixture(scope="session")
def effort(request):
    """Chooses between a test's quick size and its full one."""
    return lambda quick, full: full if request.config.getoption("--thorough") else quick


def _backend_fixture(name, backends):
    @pytest.fixture(name=name, params=[backend for backend in backends if backend in BACKENDS])
    def fixture(request):
        with using(request.param) as package:
            yield package

    return fixture


go = _backend_fixture("go", ["cython", "python"])
go_with_kernels = _backend_fixture("go_with_kernels", ["cython", "128", "none", "python"])
compiled = _backend_fixture("compiled", ["cython"])


@pytest.fixture
def ctrl_c():
    """Returns `interrupt(call, seconds)`, which sends Ctrl-C during a call and tells whether it was hit.

    The signal raises only while the call is on the stack, so however late it comes, it cannot hit pytest.
    """
    if not hasattr(signal, "setitimer") or threading.current_thread() is not threading.main_thread():
        pytest.skip("needs an interval timer, and the main thread")

    def protected(call, seconds):
        signal.setitimer(signal.ITIMER_REAL, seconds, SECONDS_TO_REPEAT)
        call()

    def on_alarm(_, frame):
        if any(caller.f_code is protected.__code__ for caller, _ in traceback.walk_stack(frame)):
            raise KeyboardInterrupt

    def interrupt(call, seconds):
        try:
            protected(call, seconds)
        except KeyboardInterrupt:
            return True
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
        return False

    previous = signal.signal(signal.SIGALRM, on_alarm)
    yield interrupt
    signal.signal(signal.SIGALRM, previous)


@pytest.fixture
def use_backend():
    """For tests that compare the backends."""
    if not {"cython", "python"} <= set(BACKENDS):
        pytest.skip("needs both backends")
    return using


@pytest.fixture(scope="session")
def data():
    """The folder of real records and expected values."""
    if not os.environ.get("PONNUKI_TEST_DATA"):
        pytest.skip("PONNUKI_TEST_DATA is not set")
    return Path(os.environ["PONNUKI_TEST_DATA"])


@pytest.fixture(scope="session")
def network(data):
    """A published network of KataGo's."""
    return data / "katago" / "g170-b6c96.bin.gz"


@pytest.fixture(scope="session")
def katago(network, tmp_path_factory):
    """The command that starts KataGo as a GTP engine."""
    program = shutil.which("katago")
    if program is None:
        pytest.skip("KataGo is not installed")
    settings = tmp_path_factory.mktemp("katago") / "gtp.cfg"
    settings.write_text(KATAGO_SETTINGS)
    return [program, "gtp", "-model", network, "-config", settings]


@pytest.fixture(scope="session")
def gnugo():
    """The command that starts GNU Go as a GTP engine."""
    program = shutil.which("gnugo") or shutil.which("gnugo", path="/usr/games")
    if program is None:
        pytest.skip("GNU Go is not installed")
    return [program, "--mode", "gtp", "--level", "0", "--seed", "1"]
