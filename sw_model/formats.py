"""Number formats, shared by the gateware, the model and the host."""

from fixedpoint import FixedPoint

WORD_BITS = 16
WORD_MASK = (1 << WORD_BITS) - 1
ADDRESS_BITS = 15
BAUD = 3_000_000

# Samples, and the points that the conditioner makes of them, are signed words.
UNUSABLE = -(1 << 15)  #: The sample code for NaN and infinity.
LARGEST = (1 << 15) - 1
GAIN_FRACTION_BITS = 8
MAX_REFRESH = 1 << 16

# The recurrence: a 16-bit value, a carry with guard bits, and an exponent that they share.
CARRY_GUARD_BITS = 6
SHIFTS = range(-1, 5)  #: How far a stage may move the pair to the left.
SQUARE_DROPPED_BITS = 7
SEED_FRACTION_BITS = 15  #: Of the weight's exponent: 8 address a table and 7 interpolate in it.
SEED_FINE_BITS = 7
SEED_SLOPE_BITS = 4

# Long-term moments: 6 words, the lowest a guard against the rounding of forgetting.
MOMENT_WORDS = 6
FACTOR_BITS = 32  #: Forgetting factors and term gains are fractions of this many bits.
WEIGHT, SAMPLES, OUTSIDE, SKIPPED = range(4)  #: Tallies that are kept ahead of the moments, like them.
TALLIES = 4
WEIGHT_FRACTION_BITS = 14

PRODUCT_DROPPED_BITS = 8  #: Of each coefficient times term, before they are summed.
ROW_DROPPED_BITS = 9  #: Of the sums along the second axis, before they serve as coefficients.
SUM_BITS = 29

# Heights: the landscape's depth on a logarithmic scale, 0 where it has none.
HEIGHT_FRACTION_BITS = 9
OCTAVE = 1 << HEIGHT_FRACTION_BITS
VOID_BELOW_DEEPEST = 14 * OCTAVE  #: Shallower than this, the series shows only its own ripple.
VOID_BELOW_DENT = 5 * OCTAVE  #: Shallower than this, no sample has come near.
EVIDENCE_STEP_BITS = 5
BUCKET_BITS = 2  #: In two dimensions cells are sorted by height without these low bits.
MAX_BASINS = 127  #: In two dimensions, before they are joined into wells.

# A result: the label in the top 6 bits, 0 for none and otherwise the id plus one, over the density.
LABEL_BITS = 6
MAX_CATEGORIES = (1 << LABEL_BITS) - 1
DENSITY_BITS = WORD_BITS - LABEL_BITS
DENSITY_DROPPED_BITS = 4
DENSITY_OF_ONE = 768  #: The density code where every sample so far has landed; 32 codes halve it.

# An id's record: its home cell under three flags.
ID_USED, ID_ALIVE, ID_WAS_ALIVE = (1 << 13), (1 << 14), (1 << 15)
ID_HOME_MASK = ID_USED - 1

# An event: a birth flag, over a label, over the epoch's number.
EVENT_EPOCH_BITS = 9
EVENT_LOG_LENGTH = 256


def quantise(value: float, fraction_bits: int) -> int:
    """The non-negative constant `value` as an integer count of 2^-`fraction_bits`, rounded to nearest."""
    return int(FixedPoint(float(value), signed=False, m=20, n=fraction_bits, rounding="nearest").bits)
