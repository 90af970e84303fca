"""The bit-accurate model. Each module here is the twin of the gateware module of the same name."""

from .core import Model, look_up

__all__ = ["Model", "look_up"]
