"""Learn the categories of a stream while it runs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .sw_model.errors import MemfoamError

if TYPE_CHECKING:
    from .learner import Learner, merge

__all__ = ["Learner", "MemfoamError", "merge"]


def __getattr__(name: str) -> Any:
    # NumPy and Numba load only once a learner is wanted, so that `memfoam --help` is instant.
    if name in __all__:
        return getattr(import_module(".learner", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
