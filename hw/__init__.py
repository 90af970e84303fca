"""The host's side of a device: serial link, driver and virtual board."""

from ..sw_model.build import Build
from ..sw_model.design import Design
from ..sw_model.device import Device


def open_device(name: str, design: Design) -> Device:
    """The "model", the "sim", or the board on a serial port or pyserial URL, which must hold `design`."""
    # Each kind is imported only when it is used, to keep start-up short.
    if name == "model":
        from ..sw_model.model import Model

        return Model(design)
    from .driver import Driver

    return Driver.open(name, Build.fastest(design))
