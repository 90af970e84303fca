"""The births and deaths of a run, in bounded memory."""

from collections import deque

from memfoam.results import Result
from memfoam.samples import Samples
from memfoam.sw_model.device import Event

KEPT = 10_000


class EventLog:
    def __init__(self) -> None:
        self.latest: deque[Event] = deque(maxlen=KEPT)
        self.births = self.deaths = 0

    def add(self, samples: Samples, result: Result) -> None:
        births = sum(event.born for event in result.events)
        self.births += births
        self.deaths += len(result.events) - births
        self.latest.extend(result.events)
