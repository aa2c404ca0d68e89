"""A KOfam database, pressed for HMMER and prepared for the prefilter."""

from __future__ import annotations

import hashlib
import json
import logging
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from q2_parannot.errors import first_few
from q2_parannot.files.scratch import scratch_folder
from q2_parannot.files.stored import Facts, StoredFolder
from q2_parannot.ko.search.prefilter._kernel import CODES
from q2_parannot.ko.search.prefilter.scores import prepare
from q2_parannot.lazy import plan7, pyhmmer

from .ko_list import KO

KOS_FILE = "kos.parquet"
KOS_SCHEMA = pa.schema(
    {
        "KO": pa.string(),
        "threshold": pa.float64(),
        "score_type": pa.string(),
        "definition": pa.string(),
        "has_profile": pa.bool_(),
        # Without a profile and a threshold, a KO's absence from a result says nothing.
        "assessable": pa.bool_(),
    }
)
STAMP_PREFIX = "KOfam SHA-256 "
_PROFILES_FILE = "profiles.parquet"
_PRESSED = "profiles"
_PROFILES_AT_ONCE = 200
_SCORES_FILE = "prefilter-scores.int8"
_SETS_FILE = "profile-sets.json"

logger = logging.getLogger(__name__)


class KofamIdentity(Facts):
    """Which database this is. Every result repeats it."""

    sha256: str
    release: str | None

    @property
    def stamp(self) -> str:
        """A line that names the database, for outputs that have no manifest."""
        return f"{STAMP_PREFIX}{self.sha256}"


class KofamFacts(Facts):
    database: KofamIdentity
    profiles: int
    kos_without_profile: int
    kos_without_threshold: int


class KofamDatabase(StoredFolder[KofamFacts]):
    """KOfam's list of KOs, its pressed profiles, and their scores for the prefilter."""

    FORMAT = "kofam-database"
    VERSION = 1

    @property
    def identity(self) -> KofamIdentity:
        return self.facts.database

    @cached_property
    def kos(self) -> pa.Table:
        """Every listed KO, sorted by name."""
        return pq.read_table(self.folder / KOS_FILE)

    @cached_property
    def profiles(self) -> pa.Table:
        """A row for each profile, in the order in which they are stored."""
        return pq.read_table(self.folder / _PROFILES_FILE)

    @cached_property
    def profile_sets(self) -> dict[str, list[str]]:
        """The KOs of each `.hal` list that came with the profiles, by the list's name."""
        return json.loads((self.folder / _SETS_FILE).read_bytes())

    def optimized_profiles(self) -> Iterator[plan7.OptimizedProfile]:
        with plan7.HMMFile(str(self.folder / _PRESSED)) as file:
            yield from file.optimized_profiles()

    def chosen_profiles(self, numbers: Sequence[int]) -> Iterator[plan7.OptimizedProfile]:
        """Yield the profiles at these rows of `profiles`, without reading the others.

        pyhmmer cannot seek, but it reads a profile's record in the .h3f file and then goes where
        that points for the rest. So it is given a .h3f of just these records.
        """
        source = self.folder.absolute() / _PRESSED
        starts = [*self.profiles["offset"].to_pylist(), source.with_suffix(".h3f").stat().st_size]
        with scratch_folder() as scratch, source.with_suffix(".h3f").open("rb", 0) as records:
            view = scratch / _PRESSED
            for ending in (".h3m", ".h3i", ".h3p"):
                view.with_suffix(ending).symlink_to(source.with_suffix(ending))
            for first in range(0, len(numbers), _PROFILES_AT_ONCE):
                with view.with_suffix(".h3f").open("wb") as file:
                    for n in numbers[first : first + _PROFILES_AT_ONCE]:
                        file.write(os.pread(records.fileno(), starts[n + 1] - starts[n], starts[n]))
                with plan7.HMMFile(str(view)) as pressed:
                    yield from pressed.optimized_profiles()

    def hmms(self) -> Iterator[plan7.HMM]:
        with plan7.HMMFile(str(self.folder / _PRESSED)) as file:
            yield from file

    def node_scores(self) -> list[np.ndarray]:
        """Return each profile's prefilter scores, mapped so that workers on a node share them."""
        scores = np.asarray(np.memmap(self.folder / _SCORES_FILE, np.int8, "r"))
        ends = self.profiles["nodes"].to_numpy().cumsum()
        return np.split(scores.reshape(-1, CODES), ends[:-1])


def write_database(
    folder: Path,
    kos: Iterable[KO],
    digests: Mapping[str, str],
    hmms: Iterable[plan7.HMM],
    profile_sets: Mapping[str, list[str]],
    release: str | None,
) -> KofamDatabase:
    """Press profiles for HMMER, prepare them for the prefilter, and store all in `folder`.

    Args:
        kos: Every listed KO. Those that have no profile are named in a warning.
        digests: The SHA-256 of each profile's text, by name and in the order of `hmms`.
        profile_sets: The KOs of each `.hal` list, by its name.
        release: The date of KEGG's release, or None if it is not known.
    """
    kos = sorted(kos, key=lambda ko: ko.name)
    ko_named = {ko.name: ko for ko in kos}
    profiles = []

    def prepared() -> Iterator[plan7.HMM]:
        with (folder / _SCORES_FILE).open("wb") as scores_file:
            for (name, digest), hmm in zip(digests.items(), hmms, strict=True):
                scores, word_cutoff = prepare(hmm)
                scores_file.write(scores.tobytes())
                *_, tau, slope = hmm.evalue_parameters.as_vector()
                profiles.append(
                    {
                        "KO": name,
                        "nodes": hmm.M,
                        "word_cutoff": word_cutoff,
                        "tau": tau,
                        "lambda": slope,
                        "sha256": digest,
                    }
                )
                hmm.accession = None  # unused, and a repeated one would break the index
                yield hmm

    pyhmmer.hmmpress(prepared(), folder / _PRESSED)
    with plan7.HMMFile(str(folder / _PRESSED)) as file:
        offsets = [profile.offsets.filter for profile in file.optimized_profiles()]
    table = pa.Table.from_pylist(profiles).append_column("offset", [offsets])
    pq.write_table(table, folder / _PROFILES_FILE)
    rows = [
        (*ko, ko.name in digests, ko.name in digests and ko.threshold is not None) for ko in kos
    ]
    pq.write_table(
        pa.table(list(zip(*rows, strict=True)), KOS_SCHEMA.names).cast(KOS_SCHEMA),
        folder / KOS_FILE,
    )
    (folder / _SETS_FILE).write_text(json.dumps(profile_sets))

    content = json.dumps([[*ko_named[name], digests[name]] for name in sorted(digests)])
    if unsearchable := [ko.name for ko in kos if ko.name not in digests]:
        logger.warning(
            f"{len(unsearchable):,} of {len(kos):,} listed KOs have no profile and cannot be "
            f"found: {first_few(unsearchable)}. {KOS_FILE} in the database lists them."
        )
    facts = KofamFacts(
        database=KofamIdentity(hashlib.sha256(content.encode()).hexdigest(), release),
        profiles=len(digests),
        kos_without_profile=len(unsearchable),
        kos_without_threshold=sum(ko_named[name].threshold is None for name in digests),
    )
    return KofamDatabase.finish(folder, facts)
