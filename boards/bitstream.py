"""From a board and a build to a bitstream that meets timing, with Yosys and nextpnr."""

import importlib
import json
import os
import re
import shutil
import subprocess
import sysconfig
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ..sw_model.build import Build
from ..sw_model.errors import MemfoamError
from .board import Board, Top
from .catalogue import NAMES

SEEDS = range(1, 6)
SYNTHESIS, PLACEMENT, PACKING = range(3)  #: The commands of Amaranth's build plan.
#: nextpnr does not time the inside of a registered MULT18X18D, which is good for no more on grade 6.
MULTIPLIER_LIMIT_MHZ = 185


@dataclass(frozen=True)
class Family:
    synthesis: str
    placement: str
    suffix: str
    luts: str  #: These three are nextpnr's names for the resources.
    multipliers: str
    block_rams: str
    before: Sequence[str] = ()  #: Yosys commands to run around the family's own.
    after: Sequence[str] = ()


#: Every register that matters is reset. Given initial values, Yosys keeps those that only ever hold 1 and
#: merges them across the chip, and gives a block RAM's output its value through logic.
_NO_INITIAL_VALUES = "setattr -unset init w:*"
#: The iCE40 is short of cells, so ABC maps for area within the ten levels that 24 MHz allows, several times.
_REMAP = "&st;&dch;&if,-K,4,-D,10;&mfs;&st;&synch2;&if,-K,4,-D,10;&mfs"
_MAP_FOR_AREA = f"+strash;&get,-n;{_REMAP};{_REMAP};&put;mfs2;lutpack,-S,1"
_ICE40_FLIP_FLOPS = " ".join(
    f"-cell $_{kind}_ 0" for kind in ("DFF_P", "DFFE_PP", "DFF_PP?", "SDFF_PP?", "SDFFCE_PP?P")
)

FAMILIES = {
    "ecp5": Family(
        "-nowidelut -run :map_luts",
        "--placer static",
        ".bit",
        "TRELLIS_COMB",
        "MULT18X18D",
        "DP16KD",
        # Yosys takes a wire to cost 300 ps, and so stacks up more LUTs than a chip this full allows.
        after=["abc9 -maxlut 4 -W 700", "clean", "synth_ecp5 -nowidelut -top top -run map_cells:"],
    ),
    "iCE40": Family(
        "-run :map_ffs",
        "--placer-heap-beta 0.99",
        ".bin",
        "ICESTORM_LC",
        "ICESTORM_DSP",
        "ICESTORM_RAM",
        before=[
            "proc; flatten; opt -nodffe -nosdff; wreduce",
            # On the carry chain a comparison takes two cells a bit; in logic, one.
            "techmap t:$lt t:$le t:$gt t:$ge",
        ],
        after=[
            # A tile's eight cells share one enable and one reset, so those that few use go into logic.
            f"dfflegalize {_ICE40_FLIP_FLOPS} -mince 4 -minsrst 4",
            "synth_ice40 -top top -run map_ffs:map_luts",
            "ice40_wrapcarry -unwrap",
            f"abc -lut 4 -script {_MAP_FOR_AREA}",
            "clean; opt_lut -tech ice40",
            "synth_ice40 -top top -run map_cells:",
        ],
    ),
}


@dataclass(frozen=True)
class Report:
    """Timing and area are nextpnr's, after routing. On the iCE40, `luts` counts logic cells."""

    bitstream: str
    clock_mhz: int
    fmax_mhz: float
    samples_per_clock: float
    label_latency_clocks: int
    luts: int
    multipliers: int
    block_rams: int
    min_refresh: int
    seed: int


def load_board(name: str) -> Board:
    if name not in NAMES:
        raise MemfoamError(f"there is no board {name!r}; choose one of {', '.join(NAMES)}")
    try:
        return importlib.import_module(f"{__package__}.catalogue.{name.replace('-', '_')}").BOARD
    except ModuleNotFoundError as error:
        raise MemfoamError(
            f"{error.name} is not installed; install memfoam with its [build] extra"
        ) from error


def find_tool(name: str, default: str, cure: str) -> str:
    """The program named by the environment variable for `name`, or else `default`."""
    variable = name.upper().replace("-", "_")
    wanted = os.environ.get(variable, default)
    path = shutil.which(wanted, path=os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()]))
    if path is None:
        raise MemfoamError(f"cannot find {wanted}; {cure}, or set {variable} to its path")
    return str(Path(path).absolute())


def fpga_tool(name: str) -> str:
    return find_tool(name, f"yowasp-{name}", "install memfoam with its [build] extra")


def find_loader() -> str:
    return find_tool("openFPGALoader", "openFPGALoader", "install it with your package manager")


def run(command: Sequence[str], folder: Path) -> None:
    """Run a tool in `folder`, since those built for WebAssembly cannot see every absolute path."""
    done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode:
        lines = done.stdout.splitlines() or [f"exit status {done.returncode}"]
        cause = next((line for line in lines if "error" in line.lower()), lines[-1]).strip()
        cure = "take fewer terms or a larger board" if "no BELs" in cause else f"see the logs in {folder}"
        raise MemfoamError(f"{Path(command[0]).name} failed ({cause}); {cure}")


class Project:
    """One build for one board, worked on in `folder`."""

    def __init__(self, board: Board, build: Build, clock_mhz: int, folder: Path) -> None:
        if not 12 <= clock_mhz <= MULTIPLIER_LIMIT_MHZ:
            raise MemfoamError(f"cannot run at {clock_mhz} MHz; take 12 to {MULTIPLIER_LIMIT_MHZ}")
        self._board, self._build, self._clock_mhz, self._folder = board, build, clock_mhz, folder
        self._platform = board.platform()
        self._family = FAMILIES[self._platform.family]
        tools = [tool for tool in self._platform.required_tools if tool != "openFPGALoader"]
        self._tools = {tool: fpga_tool(tool) for tool in tools}
        self.bitstream, self._record = folder / f"top{self._family.suffix}", folder / "built.json"

    @cached_property
    def _plan(self) -> Any:
        top = Top(self._board, self._build, self._clock_mhz)
        self._core = top.instrument.core
        pinning = [
            f'select -assert-count 1 c:{cell}; setattr -set BEL "{site}" c:{cell}'
            for cell, site in self._board.floorplan(self._build).items()
        ]
        plan = self._platform.prepare(
            top,
            script_after_read="\n".join([_NO_INITIAL_VALUES, *self._family.before]),
            script_after_synth="\n".join([*self._family.after, *pinning]),
            synth_opts=self._family.synthesis,
            nextpnr_opts=self._family.placement,
        )
        # Without its source locations a design builds the same wherever memfoam is installed.
        plan.files["top.il"] = re.sub(r"(?m)^ *attribute \\src .*\n", "", plan.files["top.il"])
        return plan

    def _run_step(self, step: int, *options: str) -> None:
        tool, *arguments = json.loads(self._plan.files["build_top.json"])["commands"][step]
        run([self._tools[tool], *arguments, *options], self._folder)

    def synthesise(self) -> None:
        """Leaves the netlist in top.json."""
        self._plan.extract(self._folder)
        for stale in (self.bitstream, self._record):
            stale.unlink(missing_ok=True)
        self._run_step(SYNTHESIS)

    def place(self, seed: int) -> Report:
        options = ["--seed", str(seed), "--freq", str(self._clock_mhz), "--timing-allow-fail"]
        self._run_step(PLACEMENT, *options, "--report", "report.json")
        report = json.loads((self._folder / "report.json").read_text())
        family, core = self._family, self._core
        used = {name: entry["used"] for name, entry in report["utilization"].items()}
        return Report(
            str(self.bitstream),
            self._clock_mhz,
            min(clock["achieved"] for clock in report["fmax"].values()),
            core.samples_per_clock,
            core.latency,
            used[family.luts],
            used[family.multipliers],
            used[family.block_rams],
            core.min_refresh,
            seed,
        )

    def build(self, seeds: Sequence[int] = SEEDS, tell: Callable[[str], None] = lambda _: None) -> Report:
        """Try placement seeds until one meets timing. If none does, there is no bitstream.

        A bitstream that the folder holds already, of the very same design and with one of `seeds`, is kept.
        """
        tell(f"Synthesising {self._build.design}...")
        digest = self._plan.digest().hex()
        if self._record.exists() and self.bitstream.exists():
            record = json.loads(self._record.read_text())
            if record.pop("digest") == digest and record["seed"] in seeds:
                return Report(**record | {"bitstream": str(self.bitstream)})
        self.synthesise()
        best = 0.0
        for seed in seeds:
            tell(f"Placing and routing for {self._clock_mhz} MHz, seed {seed}...")
            report = self.place(seed)
            if report.fmax_mhz >= self._clock_mhz:
                self._run_step(PACKING)
                self._record.write_text(json.dumps(asdict(report) | {"digest": digest}))
                return report
            tell(f"Seed {seed} reached {report.fmax_mhz:.1f} MHz.")
            best = max(best, report.fmax_mhz)
        raise MemfoamError(
            f"the design reached {best:.1f} MHz at best and needs {self._clock_mhz}; try a lower --clock"
        )

    def program(self) -> None:
        run([find_loader(), "-b", self._board.loader, self.bitstream.name], self._folder)
