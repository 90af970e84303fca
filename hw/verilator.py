"""Finding or installing Verilator, and compiling simulators with it."""

import asyncio
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from ..sw_model.errors import MemfoamError
from .build_cache import cache_root, cached_build, digest, made_once

OLDEST_VERILATOR = "5.036"
_INSTALL_IT = f"put Verilator {OLDEST_VERILATOR} or later, a C++ compiler and make on PATH"
_COMMON_OPTIONS = (
    "--cc",
    "--exe",
    "--prefix",
    "Vtop",
    "--no-timing",
    "-Wno-fatal",
    "-Wno-lint",
    "-Wno-style",
)
_JOBS = 2


@dataclass(frozen=True)
class Verilog:
    """A design that is already in Verilog, such as a netlist or an exported core."""

    files: Sequence[Path]
    top: str = "top"
    defines: Sequence[str] = ()

    def fingerprint(self) -> str:
        return digest(self.top, *self.defines, *(Path(file).read_bytes() for file in self.files))


@dataclass(frozen=True)
class Recipe:
    """How to turn a design into a program: its C++ `main`, Verilator's options and the C++ optimisation."""

    main: Path
    options: Sequence[str]
    optimisation: str

    def fingerprint(self) -> str:
        return digest(self.main.read_bytes(), *_COMMON_OPTIONS, *self.options, self.optimisation)


@dataclass(frozen=True)
class Toolchain:
    """Verilator, with the PATH on which it and its compiler are found."""

    path: str
    version: str

    def run(self, *command: str | Path, folder: Path) -> None:
        log = folder / "build.log"
        program = shutil.which(command[0], path=self.path)
        if program is None:
            raise MemfoamError(f"{command[0]} is missing: {_INSTALL_IT}")
        with log.open("ab") as output:
            status = subprocess.call(
                [program, *command[1:]], cwd=folder, env=_environment(self.path), stdout=output, stderr=output
            )
        if status:
            lines = log.read_text(errors="replace").splitlines()
            cause = next(
                (line for line in lines if re.search("error|no such file", line, re.I)), "no message"
            )
            raise MemfoamError(f"the simulator did not compile ({cause.strip()[:200]}): see {log}")


@cache
def toolchain() -> Toolchain:
    """The Verilator on PATH if it is new enough, otherwise conda-forge's, installed in the cache."""
    path = os.environ.get("PATH", os.defpath)
    if not (version := _usable_version(path)):
        prefix = made_once(cache_root() / "verilator", _install)
        path = os.pathsep.join([str(prefix / "bin"), path])
        if not (version := _usable_version(path)):
            raise MemfoamError(
                f"the Verilator in {prefix} does not run: delete that folder, or {_INSTALL_IT}"
            )
    return Toolchain(path, version)


def _environment(path: str) -> dict[str, str]:
    # These would point at another Verilator's files, or pass on the options of a make that started us.
    misleading = ("VERILATOR_ROOT", "MAKEFLAGS", "MFLAGS")
    return {name: value for name, value in os.environ.items() if name not in misleading} | {"PATH": path}


def _usable_version(path: str) -> str | None:
    if not (verilator := shutil.which("verilator", path=path)):
        return None
    try:
        banner = subprocess.check_output([verilator, "--version"], env=_environment(path), text=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    number = re.search(r"\d+\.\d+", banner)
    return banner.strip() if number and float(number[0]) >= float(OLDEST_VERILATOR) else None


def _install(prefix: Path) -> None:
    print(
        f"Installing Verilator from conda-forge into {prefix} (250 MB, once)...", file=sys.stderr, flush=True
    )
    import rattler

    async def solve_and_install() -> None:
        wanted = [f"verilator>={OLDEST_VERILATOR}", "make"]
        machine = rattler.VirtualPackage.detect()
        gateway = rattler.Gateway(cache_dir=downloads / "index")
        records = await rattler.solve(["conda-forge"], wanted, gateway=gateway, virtual_packages=machine)
        await rattler.install(records, prefix, cache_dir=downloads / "packages", show_progress=False)

    downloads = prefix / "downloads"
    try:
        asyncio.run(solve_and_install())
    except Exception as error:  # rattler's exceptions share no base class.
        cause = " ".join(str(error).split())[:200]
        raise MemfoamError(
            f"could not install Verilator from conda-forge ({cause}): check the network, or {_INSTALL_IT}"
        ) from error
    shutil.rmtree(downloads, ignore_errors=True)


def gateware_fingerprint() -> str:
    """A hash of all that a design is derived from, found without elaborating it or importing Amaranth."""
    package = Path(__file__).parent.parent
    sources = sorted([*package.glob("gateware/**/*.py"), *package.glob("sw_model/**/*.py")])
    return digest(metadata.version("amaranth"), *(source.read_bytes() for source in sources))


def to_verilog(component: Any) -> str:
    """An Amaranth component as Verilog, with `top` as its top module."""
    from amaranth.back import verilog

    return verilog.convert(component, name="top", emit_src=False)


def written(text: str, folder: Path) -> Verilog:
    """The output of `to_verilog`, saved in `folder`."""
    (folder / "top.v").write_text(text)
    return Verilog([folder / "top.v"])


def simulator(identity: str, design: Callable[[Path], Verilog], recipe: Recipe) -> Path:
    """The program that simulates a design, compiled unless the cache has it.

    `identity` must change whenever the design does. Only a miss calls `design`, with a scratch folder.
    """
    tools = toolchain()

    def build(folder: Path) -> None:
        work = folder / "work"
        work.mkdir()
        verilog = design(work)
        options = [*_COMMON_OPTIONS, *recipe.options, *(f"-D{name}" for name in verilog.defines)]
        # Copied because make cannot cope with spaces in the paths of its sources.
        main = Path(shutil.copy(recipe.main, work / "main.cpp")).name
        files = [Path(file).absolute() for file in verilog.files]
        tools.run("verilator", *options, "-Mdir", ".", "--top-module", verilog.top, main, *files, folder=work)
        make = ("make", f"-j{_JOBS}", "-f", "Vtop.mk", f"OPT_FAST={recipe.optimisation}", "OPT_GLOBAL=-O1")

        def build_runtime(runtime: Path) -> None:
            (work / "runtime.mk").write_text("runtime: $(VK_GLOBAL_OBJS)\n")
            tools.run(*make, "-f", "runtime.mk", "runtime", folder=work)
            for file in work.glob("verilated*.o"):
                shutil.copy(file, runtime)

        # Verilator's own library takes longer to compile than a small design, and is the same for all.
        for file in cached_build(digest(tools.version, recipe.fingerprint()), build_runtime).glob("*.o"):
            shutil.copy(file, work)
        tools.run(*make, folder=work)
        (work / "Vtop").rename(folder / "simulator")
        shutil.rmtree(work)

    return cached_build(digest(identity, tools.version, recipe.fingerprint()), build) / "simulator"
