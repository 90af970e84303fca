"""How a design is laid out in gateware. None of it changes a result."""

from dataclasses import dataclass, field

from .design import Design
from .errors import MemfoamError

STAGE_CLOCKS = 5  #: One term's way round a stage of the recurrence.
STEADY_CLOCKS = 16  #: Outlasts the pipeline of the seed, the logarithm and the line's well finder.
MAX_LANES = 16
LANE_BITS = 10  #: Lanes count the top bits of each sample.


@dataclass(frozen=True)
class Build:
    design: Design = field(default_factory=Design)
    fold: int = 1  #: Terms that share a stage of the recurrence, and so clocks to a sample.
    sweep_fold: int | None = 6  #: The same for the sweep's own recurrence. None: it borrows the learning one.
    lanes: int = 1

    def __post_init__(self) -> None:
        for fold in (self.fold, self.sweep_fold or 1):
            if fold < 1 or fold % STAGE_CLOCKS == 0:
                raise MemfoamError(f"cannot fold by {fold}; take a positive number that 5 does not divide")
        if self.design.dims == 2 and (self.lanes > 1 or self.fold == 1):
            raise MemfoamError("two dimensions take one lane, and a fold of 2 or more")
        basis = self.design.basis
        if self.shared and (self.design.dims != 1 or basis.learning_kappa != basis.evaluating_kappa):
            raise MemfoamError(
                f"{self.design} needs a second recurrence for its sweep; choose a larger board and one lane"
            )
        if self.lanes > 1 and not self.shared:
            raise MemfoamError(
                "lanes lend their multipliers to the sweep, which this board's plan does not allow"
            )
        if self.lanes not in [1 << bits for bits in range(MAX_LANES.bit_length())]:
            raise MemfoamError(f"cannot build {self.lanes} lanes; take a power of two up to {MAX_LANES}")

    @classmethod
    def fastest(cls, design: Design, lanes: int = 1) -> "Build":
        """The least folding that the 156 multipliers of an ECP5-85F allow."""
        if lanes > 1:
            return cls(design, -(-design.terms // 64), None, lanes)
        if design.dims == 2:
            fold = -(-design.terms // max(1, 100 // design.terms))
            return cls(design, max(2, fold + (fold % STAGE_CLOCKS == 0)), 4 if design.terms <= 32 else 6)
        return cls(design, 1, 6) if design.terms <= 64 else cls(design, 2, 8)

    @property
    def shared(self) -> bool:
        return self.sweep_fold is None

    @property
    def compact(self) -> bool:
        """Whether points are so far apart that blocks can hold their inputs, and trade clocks for area."""
        return self.shared and self.lanes == 1 and self.fold >= STEADY_CLOCKS

    @property
    def period(self) -> int:
        """Clocks from one sample to the next. A shared recurrence keeps every second turn for the sweep."""
        return 2 * self.fold if self.shared else self.fold

    def __str__(self) -> str:
        sweep = "shared" if self.shared else f"folded by {self.sweep_fold}"
        return (
            f"{self.design}, {self.lanes} lane{'s' * (self.lanes > 1)} folded by {self.fold}, sweep {sweep}"
        )
