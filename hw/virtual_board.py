"""A simulated board that real host software can open like a serial port."""

import os
import socket
import subprocess
import sys
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

from ..sw_model.errors import MemfoamError
from ..sw_model.frames import IN_USE
from .build_cache import digest
from .verilator import Recipe, Verilog, gateware_fingerprint, simulator, to_verilog, written

CLOCKS_PER_BIT = 4
_LOOPBACK = "127.0.0.1"
_RECIPE = Recipe(
    main=Path(__file__).with_name("harness.cpp"),
    options=("-O3", "--x-assign", "fast", "--x-initial", "fast", "--no-assert"),
    optimisation="-O1",
)

#: Either ready Verilog, or a function that makes a component with the members `rx`, `tx` and `busy`.
Design = Verilog | Callable[[], Any]


def board_simulator(description: str, design: Design) -> Path:
    """The harness compiled around a design. `description` must name all of a component's parameters."""

    def sources(folder: Path) -> Verilog:
        print(f"Compiling the simulated board ({description}), once...", file=sys.stderr, flush=True)
        return design if isinstance(design, Verilog) else written(to_verilog(design()), folder)

    if isinstance(design, Verilog):
        return simulator(design.fingerprint(), sources, _RECIPE)
    return simulator(digest(description, gateware_fingerprint()), sources, _RECIPE)


class VirtualBoard:
    """A context manager that serves a design at `url`, to one host after another, keeping its state.

    `listen` is None for a pseudo-terminal, or "[HOST:]PORT" for a socket; port 0 takes any that is free.
    """

    url: str

    def __init__(
        self,
        description: str,
        make_design: Design,
        listen: str | None = None,
        clocks_per_bit: float = CLOCKS_PER_BIT,
    ) -> None:
        self._description, self._design, self._clocks_per_bit = description, make_design, clocks_per_bit
        self._address = None if listen is None else _parse_address(listen)

    def __enter__(self) -> Self:
        with ExitStack() as handed_over:
            if self._address is None:
                mode, descriptors, notice = "pty", self._open_terminal(handed_over), []
            else:
                mode, descriptors, notice = "socket", self._listen(handed_over, *self._address), [IN_USE]
            program = board_simulator(self._description, self._design)
            # Its own session keeps the terminal's Ctrl-C from it. It ends when the pipe does.
            self._process = subprocess.Popen(
                [program, mode, str(self._clocks_per_bit), str(descriptors[0]), *notice],
                stdin=subprocess.PIPE,
                pass_fds=descriptors,
                start_new_session=True,
            )
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.communicate()

    @property
    def pid(self) -> int:
        return self._process.pid

    def wait(self) -> None:
        """Serve until a KeyboardInterrupt, which is passed on."""
        status = self._process.wait()
        raise MemfoamError(f"the simulated board stopped with status {status}: start it again")

    def _open_terminal(self, stack: ExitStack) -> list[int]:
        import tty  # POSIX only, and a real board needs none of it.

        # The harness holds both sides, so that the terminal does not hang up between hosts.
        board_side, host_side = os.openpty()
        stack.callback(os.close, board_side)
        stack.callback(os.close, host_side)
        tty.setraw(host_side)
        self.url = os.ttyname(host_side)
        return [board_side, host_side]

    def _listen(self, stack: ExitStack, host: str, port: int) -> list[int]:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            server = stack.enter_context(socket.create_server((host.strip("[]"), port), family=family))
        except OSError as error:
            raise MemfoamError(
                f"cannot listen on {host}:{port} ({error.strerror}): choose another address or port"
            ) from error
        self.url = f"socket://{host}:{server.getsockname()[1]}"
        return [server.fileno()]


def _parse_address(listen: str) -> tuple[str, int]:
    host, _, port = listen.rpartition(":")
    if not port.isdecimal() or int(port) > 0xFFFF:
        raise MemfoamError(f"cannot listen on '{listen}': give PORT or HOST:PORT, such as {_LOOPBACK}:7777")
    return host or _LOOPBACK, int(port)
