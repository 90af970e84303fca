"""The host's side of a device: serial link, driver and virtual board."""

from ..sw_model.build import Build
from ..sw_model.design import Design
from ..sw_model.device import Device
from ..sw_model.errors import MemfoamError

MADE_TO_ORDER = ("model", "sim")  #: Any other device is a board, whose design is fixed already.


def open_device(name: str, design: Design) -> Device:
    """The "model" or the "sim" of `design`, or whatever board is on a serial port or pyserial URL."""
    # Each kind is imported only when it is used, to keep start-up short.
    if name == "model":
        from ..sw_model.model import Model

        return Model(design)
    from .driver import Driver

    return Driver.open(name, Build.fastest(design))


def require_design(name: str, device: Device, design: Design) -> None:
    if device.design != design:
        raise MemfoamError(
            f"the board on {name} holds {device.design}, but this run needs {design}; "
            "give matching options, or build and program that design"
        )
