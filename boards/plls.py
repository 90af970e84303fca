"""A PLL for each FPGA family."""

from typing import Any

from amaranth import Instance, Module, Signal
from amaranth.lib import io

from ..sw_model.errors import MemfoamError

_ECP5_LEAST_COMPARISON_MHZ = 10  #: The phase detector's lowest frequency.


def _unreachable(mhz: int, reference: float) -> MemfoamError:
    return MemfoamError(
        f"this board's PLL cannot make {mhz} MHz from {reference:g} MHz; choose another clock"
    )


def ecp5(m: Module, oscillator: Any, reference: float, mhz: int) -> tuple[Any, Any]:
    """The feedback output follows the divided reference, and a second one divides the 400 to 800 MHz VCO."""
    choices = [
        (prescaler, abs(n * mhz - 600), n)
        for prescaler in range(1, int(reference / _ECP5_LEAST_COMPARISON_MHZ) + 1)
        for n in range(1, 129)
        if 400 <= n * mhz <= 800 and n * mhz * prescaler % reference == 0
    ]
    if not choices:
        raise _unreachable(mhz, reference)
    prescaler, _, divider = min(choices)
    multiple = round(divider * mhz * prescaler / reference)
    clock, feedback, locked = Signal(), Signal(), Signal()
    m.submodules.oscillator = pin = io.Buffer("i", oscillator)
    m.submodules.pll = Instance(
        "EHXPLLL",
        a_ICP_CURRENT="12",
        a_LPF_RESISTOR="8",
        a_MFG_ENABLE_FILTEROPAMP="1",
        a_MFG_GMCREF_SEL="2",
        p_CLKI_DIV=prescaler,
        p_CLKFB_DIV=1,
        p_FEEDBK_PATH="CLKOP",
        p_CLKOP_ENABLE="ENABLED",
        p_CLKOP_DIV=multiple,
        p_CLKOP_CPHASE=multiple - 1,
        p_CLKOS_ENABLE="ENABLED",
        p_CLKOS_DIV=divider,
        p_CLKOS_CPHASE=divider - 1,
        i_RST=0,
        i_STDBY=0,
        i_CLKI=pin.i,
        i_CLKFB=feedback,
        o_CLKOP=feedback,
        o_CLKOS=clock,
        o_LOCK=locked,
    )
    return clock, locked


def ice40(m: Module, oscillator: Any, reference: float, mhz: int) -> tuple[Any, Any]:
    """The oscillator is on the PLL's own pad. A power of two divides the 533 to 1,066 MHz VCO."""
    choices = [n for n in range(1, 7) if 533 <= mhz << n <= 1066 and (mhz << n) % reference == 0]
    if not choices:
        raise _unreachable(mhz, reference)
    clock, locked = Signal(), Signal()
    m.submodules.pll = Instance(
        "SB_PLL40_PAD",
        p_FEEDBACK_PATH="SIMPLE",
        p_DIVR=0,
        p_DIVF=round((mhz << choices[0]) / reference) - 1,
        p_DIVQ=choices[0],
        p_FILTER_RANGE=1 + sum(reference >= limit for limit in (17, 26, 44, 66, 101)),
        i_PACKAGEPIN=oscillator.io,
        i_RESETB=1,
        i_BYPASS=0,
        o_PLLOUTGLOBAL=clock,
        o_LOCK=locked,
    )
    return clock, locked
