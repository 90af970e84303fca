"""Read samples from files and pipes."""

from memfoam.reading.opening import open_recording
from memfoam.reading.recording import Recording

__all__ = ["Recording", "open_recording"]
