"""An interrupt ends a process quietly, even if it arrives in code that cannot pass a KeyboardInterrupt on."""

import subprocess
import sys

import pytest

PROGRAM = """
import signal, time
from arena.bots.blame import blaming_the_files
from arena.interrupts import handling_interrupts

def interrupt(*_):
    signal.raise_signal(signal.{signal})

def defining_a_class():
    class Owner:
        field = type("Field", (), dict(__set_name__=interrupt))()

def importing_an_extension():
    try:
        interrupt()
    except KeyboardInterrupt:
        pass
    raise ImportError("initialisation failed")

def freeing_an_object():
    type("Freed", (), dict(__del__=interrupt))()
    time.sleep(30)

def handling_a_bots_files():
    try:
        with blaming_the_files():
            importing_an_extension()
    except Exception:
        print("the bot was blamed")

def failing_with_no_interrupt():
    raise ImportError("initialisation failed")

try:
    with handling_interrupts():
        {work}()
except KeyboardInterrupt:
    print("interrupted")
"""


def run(work, signal="SIGTERM"):
    program = PROGRAM.format(work=work, signal=signal)
    return subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)


@pytest.mark.parametrize("signal", ["SIGINT", "SIGTERM"])
@pytest.mark.parametrize(
    "work", ["defining_a_class", "importing_an_extension", "freeing_an_object", "handling_a_bots_files"]
)
def test_an_interrupt_is_neither_lost_nor_taken_for_an_error(work, signal):
    done = run(work, signal)
    assert (done.stdout, done.stderr) == ("interrupted\n", "")


def test_an_error_with_no_interrupt_stays_an_error():
    assert "ImportError: initialisation failed" in run("failing_with_no_interrupt").stderr
