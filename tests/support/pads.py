"""Taking a rounding pad away, to show that a test needs it."""

import sys

import pytest

from meshcore.geometry import rounding


def assert_needs_pad(name, holds, only_in=("meshcore", "renderer")):
    """`holds()` must be true, and false once the pad is zero in the modules under `only_in`."""
    assert holds()
    with pytest.MonkeyPatch.context() as patch:
        for module_name, module in list(sys.modules.items()):
            if (
                module_name.startswith(only_in)
                and getattr(module, name, None) is getattr(rounding, name)
                and module is not rounding
            ):
                patch.setattr(module, name, 0.0)
        assert not holds()
