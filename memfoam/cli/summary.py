"""The report of a run, for a person or as JSON."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from rich import box
from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from memfoam.cli.events import EventLog
from memfoam.plots.notation import axis_names, colour_of, coordinate, counted, percent, printable
from memfoam.results import Report
from memfoam.sw_model.formats import MAX_CATEGORIES

EVENTS_SHOWN = 8
BAR_LENGTH = 30


@dataclass
class Summary:
    report: Report
    columns: Sequence[str] = ()
    events: EventLog = field(default_factory=EventLog)
    unreadable: int = 0
    first_unreadable: str | None = None
    interrupted: bool = False
    statistics: dict[str, float] = field(default_factory=dict)  #: Mean, variance, skewness and kurtosis.

    def show(self, as_json: bool = False, stderr: bool = False) -> None:
        if as_json:
            print(json.dumps(_finite(self._as_dict()), allow_nan=False))
        else:
            console = Console(stderr=stderr, soft_wrap=True)
            parts = [
                self.headline(),
                *self.table(bars=console.encoding == "utf-8"),
                *self._details(),
                *self.warnings(),
            ]
            with console.capture() as captured:  # rich would take a closed pipe for a failure
                console.print(Group(*parts))
            console.file.write(captured.get())

    def headline(self) -> Text:
        report = self.report
        found = counted(len(report.categories), "category", "categories")
        ending = ", until interrupted" if self.interrupted else ""
        return Text.assemble((found, "bold"), f" in {counted(report.samples, 'sample')}{ending}")

    def table(self, rows: int = MAX_CATEGORIES, bars: bool = True) -> Iterator[RenderableType]:
        """Of the `rows` largest categories."""
        largest = sorted(self.report.categories, key=lambda category: -category.share)[:rows]
        if not largest:
            return
        table = Table(box=box.SIMPLE_HEAD, show_edge=False)
        for heading in ("id", *self._names, "share"):
            table.add_column(Text(heading), justify="right", overflow="fold")
        table.add_column(no_wrap=True)
        for category in sorted(largest, key=lambda category: category.id):
            colour = colour_of(category.id)
            table.add_row(
                Text(str(category.id), f"bold {colour}"),
                *map(coordinate, category.center, self.report.width),
                percent(category.share),
                Text("■" * math.ceil(BAR_LENGTH * category.share) * bars, colour),
            )
        yield table
        if unlisted := len(self.report.categories) - len(largest):
            yield Text(f" and {unlisted} more", "dim")

    def counts(self) -> Text:
        report = self.report
        retries = f", {counted(report.retries, 'link retry', 'link retries')}" if report.retries else ""
        return Text(
            f"{report.outside:,} outside the window, {report.skipped:,} skipped, "
            f"{counted(self.unreadable, 'unreadable cell')}{retries}"
        )

    def changes(self, shown: int = EVENTS_SHOWN) -> Iterator[Text]:
        log = self.events
        latest = [log.latest[index] for index in range(-min(shown, len(log.latest)), 0)]
        if latest:
            more = "; the latest" if log.births + log.deaths > len(latest) else ""
            yield Text(f"{counted(log.births, 'birth')}, {counted(log.deaths, 'death')}{more}:")
        for sample, id, born in latest:
            name = (f"category {id}", colour_of(id))
            yield Text.assemble("  ", name, f" {'was born' if born else 'died'} at sample {sample:,}")

    def warnings(self) -> Iterator[Text]:
        report = self.report
        if self.first_unreadable:
            yield Text(f"The first unreadable cell is at {printable(self.first_unreadable)}", "yellow")
        if report.crowded:
            yield Text(
                f"There are more wells than the {MAX_CATEGORIES} ids, and the surplus is labelled -1; "
                "raise --width, --significance or --floor",
                "yellow",
            )
        if report.lost_events:
            yield Text(
                f"{report.lost_events:,} births and deaths overran the board's log; raise --refresh", "yellow"
            )
        if report.outside > report.samples / 100:
            share = percent(report.outside / report.samples)
            yield Text(f"{share} of the samples lay outside the window; give a wider --range", "yellow")

    @property
    def _names(self) -> list[str]:
        return axis_names(self.columns or [""] * len(self.report.width))

    def _details(self) -> Iterator[Text]:
        yield Text()
        for name, width, (low, high) in zip(self._names, self.report.width, self.report.range, strict=True):
            yield Text(
                f"{name}: width {width:.4g}, window {coordinate(low, width)} to {coordinate(high, width)}"
            )
        if self.statistics:
            yield Text(", ".join(f"{name} {value:.6g}" for name, value in self.statistics.items()))
        yield self.counts()
        yield from self.changes()

    def _as_dict(self) -> dict[str, Any]:
        return {
            **self.report.as_dict(),
            "unreadable": self.unreadable,
            "first_unreadable": self.first_unreadable,
            "interrupted": self.interrupted,
            **self.statistics,
            "births": self.events.births,
            "deaths": self.events.deaths,
            "events": [event._asdict() for event in self.events.latest],
        }


def _finite(value: Any) -> Any:
    """JSON has no NaN or infinity."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
