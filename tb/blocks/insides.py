"""A component's inner signals, for the invariants that induction needs."""

import sys


def with_locals(component):
    """Its module, and the local variables of its `elaborate`.

    Unlike `tb.formal.opened`, this reaches memories, and signals that Amaranth could not name.
    """
    variables, previous = {}, sys.getprofile()

    def watch(frame, event, _):
        if event == "return" and frame.f_code is component.elaborate.__code__:
            variables.update(frame.f_locals)

    component._MustUse__used = True  # or Amaranth warns that it was never elaborated
    sys.setprofile(watch)
    try:
        return component.elaborate(None), variables
    finally:
        sys.setprofile(previous)
