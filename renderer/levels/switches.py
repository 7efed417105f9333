"""The rules for levels of detail, taken apart into single switches."""

import numpy as np

from meshcore.arrays import Bools, Floats, Floats32, Ints
from meshcore.kernels.levels import LEVEL_BITS, TOO_SMALL, LevelRules, Levels


class Switches:
    """Those that go by screen size, or those that go by distance."""

    def __init__(self, rules: LevelRules, is_by_size: bool, is_present: Bools) -> None:
        """`is_present` is by kind. A switch that none of those kinds has is left out."""
        self.is_by_size, count = is_by_size, rules.switch_count
        is_own = np.equal(is_by_size, False if rules.is_by_size is None else rules.is_by_size)
        # The finest level meets every switch on the way out, and the coarsest on the way in.
        edges = rules.switches[:, (1, -1), :count].transpose(2, 0, 1)
        has_it = np.isfinite(edges[..., 1]) & is_present & is_own
        thresholds = list(range(2, count + 2))
        if is_by_size and rules.vanishing is not None:
            edges = np.concatenate((edges, [np.stack([rules.vanishing] * 2, axis=1)]))
            has_it = np.vstack((has_it, np.isfinite(rules.vanishing) & is_present))
            thresholds.append(TOO_SMALL)
        is_used = has_it.any(axis=1)
        #: (switches, kinds, 2): distances, or the reciprocals of sizes, on the way out and on the
        #: way in. They differ by the hysteresis, and are infinite for a kind that lacks the switch.
        self.edges: Floats = np.where(has_it[..., None], edges, np.inf)[is_used]
        #: For each switch: the least choice that is beyond it, and what going there adds.
        self.thresholds = np.array(thresholds, np.uint8)[is_used]
        self.worths = np.where(self.thresholds == TOO_SMALL, np.uint8(TOO_SMALL), np.uint8(1))

    def edges_of(self, numbers: Ints, kinds: Ints) -> Floats:
        """(N, 2): the edges of one switch of one kind each."""
        pairs: Floats = self.edges.reshape(-1, 2).take(numbers * self.edges.shape[1] + kinds, 0)
        return pairs

    @np.errstate(over="ignore")
    def signed_edges(self) -> Floats32:
        """As a survey takes them."""
        edges = np.maximum(self.edges.astype(np.float32, order="C"), np.finfo(np.float32).tiny)
        edges[..., 1] *= np.where(np.isfinite(self.edges[..., 1]), -1, 1)
        return edges


def are_beyond(choices: Levels, thresholds: Levels) -> Bools:
    """Whether objects with these choices are beyond the switches with these thresholds."""
    found: Bools = choices & (thresholds | LEVEL_BITS) >= thresholds
    return found
