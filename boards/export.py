"""The core for other people's designs: Verilog, a FuseSoC core file, a C header and a register table."""

import re
from importlib import metadata
from pathlib import Path
from textwrap import dedent
from types import SimpleNamespace

from amaranth.back import verilog

from ..gateware.axi import REGISTER_BYTES, AxiCore
from ..sw_model import formats as f
from ..sw_model.build import Build
from ..sw_model.device import Settings
from ..sw_model.registers import (
    CORE,
    MAP_STRIDE,
    MOMENT_STRIDE,
    REGIONS,
    Command,
    Register,
    Status,
    settings_words,
)

NAME = "memfoam_core"
#: Verilator stops on these, which all of Amaranth's Verilog raises. The last is for its empty signals.
_HARMLESS_WARNINGS = ("WIDTH", "CASEINCOMPLETE", "LITENDIAN")


def _summary(core: AxiCore) -> str:
    inner = core.core
    stalls = f"never stalls at a refresh of {inner.min_refresh}"
    if inner.min_refresh > f.MAX_REFRESH:
        stalls = "stalls at every refresh"
    return f"{inner.build}; label latency {inner.latency} clocks; {stalls}"


def register_table(build: Build, stride: int = 1, registers: dict[str, Register] = CORE) -> str:
    """In Markdown, with `stride` addresses to a word."""
    initial = settings_words(Settings.after_reset(build.design))
    rows = ["| Address | Name | Access | After reset | Meaning |", "|---|---|---|---|---|"]
    for name, entry in registers.items():
        value = f"{initial[name]:#06x}" if name in initial else ""
        rows.append(
            f"| {entry.address * stride:#06x} | `{name}` | {entry.access} | {value} | {entry.meaning} |"
        )
    rows += [
        f"| {it.address * stride:#06x} | `{name}` | RAM | | {it.meaning} |" for name, it in REGIONS.items()
    ]
    return "\n".join(rows) + "\n"


def c_header(core: AxiCore) -> str:
    design = core.core.build.design
    sections: dict[str, dict[str, object]] = {
        "Byte offsets. Each register is the low 16 bits of a 32-bit word.": {
            **{f"REG_{name}": entry.address * REGISTER_BYTES for name, entry in CORE.items()},
            **{f"RAM_{name}": region.address * REGISTER_BYTES for name, region in REGIONS.items()},
            "MAP_STRIDE": MAP_STRIDE * REGISTER_BYTES,
            "MOMENT_STRIDE": MOMENT_STRIDE * REGISTER_BYTES,
        },
        "Values of the command and status registers.": {
            **{f"COMMAND_{command.name}": command.value for command in Command},
            **{f"STATUS_{flag.name}": flag.value for flag in Status},
        },
        "This build. CODES_PER_WIDTH is the width at a gain of 256; WINDOW is in widths either side.": {
            "TERMS": design.terms,
            "DIMS": design.dims,
            "CELLS": design.cells,
            "MIN_REFRESH": core.core.min_refresh,
            "CODES_PER_WIDTH": design.basis.codes_per_width,
            "WINDOW": design.basis.window,
            "HEIGHT_OF_ONE_DENT": design.height_of(1),
        },
        "Samples and results. A category is -1 where there is none.": {
            "UNUSABLE_SAMPLE": f"({f.UNUSABLE})",
            "CATEGORY(result)": f"((int)((result) >> {f.DENSITY_BITS} & {f.MAX_CATEGORIES}) - 1)",
            "DENSITY_CODE(result)": f"((result) & {(1 << f.DENSITY_BITS) - 1})",
        },
    }
    lines = [f"/* {_summary(core)}. */", "#ifndef MEMFOAM_CORE_H", "#define MEMFOAM_CORE_H"]
    for comment, values in sections.items():
        lines += ["", f"/* {comment} */"]
        lines += [
            f"#define MEMFOAM_{name if '(' in name else name.upper()} {value}"
            for name, value in values.items()
        ]
    return "\n".join([*lines, "", "#endif", ""])


def fusesoc_core(core: AxiCore) -> str:
    return dedent(f"""\
        CAPI=2:
        name: ::{NAME}:{metadata.version("memfoam")}
        description: "{_summary(core)}"

        filesets:
          rtl:
            files: [{NAME}.v]
            file_type: verilogSource

        targets:
          default:
            filesets: [rtl]
            toplevel: {NAME}
        """)


def portable_verilog(core: AxiCore, family: str | None) -> str:
    platform = SimpleNamespace(family=family) if family else None
    text = verilog.convert(core, name=NAME, platform=platform, emit_src=False)
    # Yosys starts each `always @*` with an initialiser, which in SystemVerilog is no event and leaves an X.
    text = re.sub(r"reg (\S+dump_module\S+ ) = 0;", r"reg \1; initial \1= 0;", text)
    off, on = (
        "".join(f"// verilator lint_{switch} {warning}\n" for warning in _HARMLESS_WARNINGS)
        for switch in ("off", "on")
    )
    return f"// {_summary(core)}.\n{off}{text}{on}"


def export(build: Build, folder: Path, family: str | None = None) -> list[Path]:
    """Write the four files. The Verilog is vendor-neutral, unless `family` is "ecp5"."""
    core = AxiCore(build)
    files = {
        f"{NAME}.v": portable_verilog(core, family),
        f"{NAME}.core": fusesoc_core(core),
        f"{NAME}.h": c_header(core),
        "registers.md": f"# Registers\n\n{_summary(core)}.\n\n{register_table(build, REGISTER_BYTES)}",
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_text(content, encoding="utf-8")
    return [folder / name for name in files]
