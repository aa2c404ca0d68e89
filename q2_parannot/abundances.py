"""Feature-by-sample tables."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse


class Abundances(NamedTuple):
    features: Sequence[str]
    samples: Sequence[str]
    values: sparse.csr_matrix  # a row for each feature

    @classmethod
    def from_entries(cls, entries: pa.Table, samples: Sequence[str]) -> "Abundances":
        """Entries are a feature, a sample and a value; repeats add up. Every sample is kept."""
        feature_of, sample_of, values = entries.columns
        features = pc.unique(feature_of).sort()
        places = (
            pc.index_in(feature_of, features).to_numpy(),
            pc.index_in(sample_of, pa.array(samples, pa.string())).to_numpy(),
        )
        shape = len(features), len(samples)
        matrix = sparse.csr_matrix((values.to_numpy().astype(float), places), shape)
        return cls(features.to_pylist(), samples, matrix)

    def totals(self) -> np.ndarray:
        return np.asarray(self.values.sum(axis=0)).ravel()

    def subset(self, kept: np.ndarray) -> "Abundances":
        rows = np.flatnonzero(kept).tolist()
        return Abundances([self.features[row] for row in rows], self.samples, self.values[rows])

    def observed(self) -> "Abundances":
        return self.subset(np.asarray(self.values.sum(axis=1)).ravel() > 0)

    def without(self, feature: str) -> "Abundances":
        return self.subset(np.array([name != feature for name in self.features], bool))

    def shares(self) -> "Abundances":
        """Each sample scaled to sum to 1, unless it has nothing."""
        values = self.values.astype(float)
        values.eliminate_zeros()
        values.data /= self.totals()[values.indices]
        return self._replace(values=values)

    @property
    def is_whole(self) -> bool:
        return not (self.values.data % 1).any()
