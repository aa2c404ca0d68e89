"""A smaller database, of some KOs."""

from collections.abc import Collection
from pathlib import Path

from q2_parannot.errors import InputError, first_few

from .database import KofamDatabase, write_database
from .ko_list import KO


def filter_database(
    source: KofamDatabase, folder: Path, profile_set: str | None, names: Collection[str] | None
) -> KofamDatabase:
    """Keep the KOs of a `.hal` set, of a list, or (given both) those that are in both."""
    if profile_set is None and not names:
        raise InputError("Say what to keep: a profile set, or a list of KOs.")
    listed = [
        KO(row["KO"], row["threshold"], row["score_type"], row["definition"])
        for row in source.kos.to_pylist()
    ]
    kept = {ko.name for ko in listed}
    if names:
        kept = _as_listed(names, kept)
    if profile_set is not None:
        members = source.profile_sets.get(profile_set.removesuffix(".hal"))
        if members is None:
            known = first_few(source.profile_sets) or "none (no .hal file was in profiles/)"
            raise InputError(
                f"The database has no set {profile_set!r}. It has: {known}. Choose a set that it "
                "has, or list the KOs."
            )
        kept &= set(members)

    stored = source.profiles["KO"].to_pylist()
    digests = dict(zip(stored, source.profiles["sha256"].to_pylist(), strict=True))
    if kept.isdisjoint(digests):
        raise InputError(
            "None of the chosen KOs has a profile in this database. Choose other KOs, or another "
            "database."
        )
    return write_database(
        folder,
        [ko for ko in listed if ko.name in kept],
        {name: digest for name, digest in digests.items() if name in kept},
        ([source.model(number)] for number, name in enumerate(stored) if name in kept),
        {name: [ko for ko in kos if ko in kept] for name, kos in source.profile_sets.items()},
        source.identity.release,
    )


def _as_listed(names: Collection[str], listed: set[str]) -> set[str]:
    """Find the database's spelling of names that a user typed, or copied as "ko:K00001"."""
    spellings = {name.lower(): name for name in listed}
    matches = {
        name: name if name in listed else spellings.get(name.strip().lower().removeprefix("ko:"))
        for name in names
    }
    if unknown := [name for name, match in matches.items() if match is None]:
        raise InputError(
            f"These KOs are not in this database's ko_list: {first_few(unknown)}. Remove them."
        )
    return {match for match in matches.values() if match}
