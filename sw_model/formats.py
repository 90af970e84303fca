"""Number formats, shared by the gateware, the model and the host."""

WORD_BITS = 16
ADDRESS_BITS = 15
