"""A saved state fixes its settings: refuse options and samples that contradict it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from memfoam import Learner, MemfoamError
from memfoam.reading import Recording
from memfoam.state import State


def check_options(path: Path, given: Mapping[str, Any]) -> None:
    state = State.load(path)
    window = state.window
    chosen = {
        "terms": window.design.terms,
        "width": window.widths.tolist(),
        "refresh": state.settings.refresh,
    }
    for name, value in given.items():
        asked = getattr(state.options, name)
        if not _same(value, asked) and not _same(value, chosen.get(name)):
            saved = chosen.get(name, asked)
            fact = f"without --{name}" if saved is None else f"with --{name} {_spelt(saved)}"
            raise MemfoamError(
                f"--{name} {_spelt(value)} conflicts with {path}, which was learned {fact}; "
                f"leave out --{name}, or start afresh without --resume"
            )


def check_dims(path: Path, learner: Learner, recording: Recording) -> None:
    if learner.dims != recording.dims:
        raise MemfoamError(
            f"{path} holds a {learner.dims}-D landscape, but {recording.source.name} gives "
            f"{recording.dims}-D samples; give --column {'once' if learner.dims == 1 else 'twice'}"
        )


def _same(given: Any, saved: Any) -> bool:
    """One width or range stands for that of every axis."""
    return saved is not None and bool(np.all(np.asarray(given) == np.asarray(saved)))


def _spelt(value: Any) -> str:
    return " ".join(str(item).removesuffix(".0") for item in np.ravel(value).tolist())
