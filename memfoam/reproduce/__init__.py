"""Redraw the thesis's experiments, and measure its claims."""

from pathlib import Path


def reproduce(out: Path) -> None:
    """Write the figures and `claims.md` into the folder `out`."""
    # Imported here, so that no other command waits for Matplotlib.
    from . import (
        categories,
        error_against_order,
        evolving_series,
        final_series,
        neural_approximation,
        stored_patterns,
        two_dimensions,
    )
    from .claims import markdown_table

    out.mkdir(parents=True, exist_ok=True)
    experiments = (
        stored_patterns,
        categories,
        neural_approximation,
        final_series,
        evolving_series,
        two_dimensions,
    )
    claims = [claim for experiment in experiments for claim in experiment.run(out)]
    (out / "claims.md").write_text(markdown_table(claims), encoding="utf-8")
    error_against_order.draw(out / "error-against-order.png")
