"""Seeded damage to a stream of bytes, and a port that suffers it."""

from random import Random

FAULTS = ("flip", "drop", "insert", "repeat")


class Damage:
    """Starts a fault of `length` bytes at each byte with probability `rate`."""

    def __init__(self, seed, rate, length=1, faults=FAULTS):
        self._rng, self._rate, self._length, self._faults = Random(seed), rate, length, faults
        self._recent, self._fault, self._left = bytearray(), None, 0
        self.count = 0

    def __call__(self, data):
        rng, out = self._rng, bytearray()
        for byte in data:
            if not self._left and rng.random() < self._rate:
                self._fault, self.count = rng.choice(self._faults), self.count + 1
                if self._fault == "insert":
                    out += rng.randbytes(self._length)
                elif self._fault == "repeat":
                    out += self._recent[-self._length :]
                else:
                    self._left = self._length
            self._recent.append(byte)
            if not self._left:
                out.append(byte)
            elif self._fault == "flip":
                out.append(byte ^ rng.randrange(1, 256))
            self._left = max(self._left - 1, 0)
        del self._recent[: -self._length]
        return bytes(out)


class Tampered:
    """A port whose traffic passes through `outbound` and `inbound`."""

    def __init__(self, port, outbound=bytes, inbound=bytes):
        self._port, self.outbound, self.inbound = port, outbound, inbound

    def write(self, data):
        self._port.write(self.outbound(data))

    def read(self):
        return self.inbound(self._port.read())

    def __getattr__(self, name):
        return getattr(self._port, name)
