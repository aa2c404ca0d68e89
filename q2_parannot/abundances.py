"""Feature-by-sample tables."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse


class Abundances(NamedTuple):
    """A sparse table of features by samples."""

    features: Sequence[str]
    samples: Sequence[str]
    values: sparse.csr_matrix  # a row for each feature

    @classmethod
    def from_entries(cls, entries: pa.Table, samples: Sequence[str]) -> "Abundances":
        """Build a table from three columns: a feature, a sample and a value.

        Repeated entries add up, and features are sorted. Every one of `samples` is kept, even if it
        has no entry.
        """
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
        """Add up each sample's values."""
        return np.asarray(self.values.sum(axis=0)).ravel()

    def subset(self, kept: np.ndarray) -> "Abundances":
        """Keep the features for which the mask `kept` is true."""
        rows = np.flatnonzero(kept).tolist()
        return Abundances([self.features[row] for row in rows], self.samples, self.values[rows])

    def observed(self) -> "Abundances":
        """Drop the features that are zero in every sample."""
        return self.subset(np.asarray(self.values.sum(axis=1)).ravel() > 0)

    def without(self, feature: str) -> "Abundances":
        return self.subset(np.array([name != feature for name in self.features], bool))

    def shares(self) -> "Abundances":
        """Scale each sample to sum to 1. A sample that has nothing stays empty."""
        values = self.values.astype(float)
        values.eliminate_zeros()
        values.data /= self.totals()[values.indices]
        return self._replace(values=values)

    @property
    def is_whole(self) -> bool:
        """Whether every value is a whole number."""
        return not (self.values.data % 1).any()
