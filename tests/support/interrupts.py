"""Ctrl-C at the entry of a chosen function call."""

import sys
from itertools import count


def is_interrupted(action, at):
    entries = count(1)

    def trace(frame, event, _):
        if frame.f_globals["__name__"].startswith(("renderer", "meshcore")) and next(entries) == at:
            raise KeyboardInterrupt

    sys.settrace(trace)
    try:
        action()
    except KeyboardInterrupt:
        pass
    finally:
        sys.settrace(None)
    return next(entries) > at
