"""Exact facts about a pair that let HMMER's costly steps be skipped safely."""

from __future__ import annotations

import numpy as np

from q2_parannot.lazy import plan7

from . import _kernel
from .scores import background

_STRIPES = 4  # HMMER interleaves a profile's quarters, to fill vectors of four floats


def composition_bias(profile: plan7.OptimizedProfile, digits: bytes) -> float:
    """Work out the bits that HMMER takes off this pair's Forward score before filtering on it."""
    odds = np.asarray(profile.compositions)[: len(background())] / background()
    return _kernel.composition_bias(digits, odds.tobytes(), profile.M)


def domain_may_reach(profile: plan7.OptimizedProfile, digits: bytes, bits: float) -> bool:
    """Return False only if no single domain of this pair can score so many `bits`."""
    odds = np.asarray(profile.rfv)
    vectors = np.asarray(profile.tfv).reshape(-1, _STRIPES)
    count = len(vectors) // 8
    # Seven kinds of transition alternate; the eighth follows them all.
    seven = vectors[: 7 * count].reshape(count, 7, _STRIPES).transpose(1, 0, 2)
    transitions = np.concatenate([seven, [vectors[7 * count :]]])
    return _kernel.domain_may_reach(digits, _in_node_order(odds), _in_node_order(transitions), bits)


def _in_node_order(striped: np.ndarray) -> bytes:
    """Undo HMMER's striping of each row, and return the values as doubles for the kernel."""
    return striped.reshape(len(striped), -1, _STRIPES).transpose(0, 2, 1).astype(float).tobytes()
