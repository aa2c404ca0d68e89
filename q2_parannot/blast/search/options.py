"""The options of a search, which every task of the grid shares."""

from dataclasses import dataclass, replace

from q2_parannot.errors import InputError

# By whether the query and the database are nucleotide.
PROGRAMS = {
    (True, True): "blastn",
    (False, False): "blastp",
    (True, False): "blastx",
    (False, True): "tblastn",
}
TASKS = {
    "blastn": ("megablast", "dc-megablast", "blastn", "blastn-short", "rmblastn"),
    "blastp": ("blastp", "blastp-fast", "blastp-short"),
    "blastx": ("blastx", "blastx-fast"),
    "tblastn": ("tblastn", "tblastn-fast"),
}
STRANDS = ("both", "plus", "minus")
_SPARE_SUBJECTS = 500


@dataclass(frozen=True)
class SearchOptions:
    """The options of a search. One that is None is left to BLAST."""

    program: str | None = None
    task: str | None = None
    evalue: float = 10.0
    max_targets: int = 500
    word_size: int | None = None
    mask_low_complexity: bool | None = None
    min_identity: float | None = None
    min_hsp_coverage: float | None = None
    strand: str | None = None
    genetic_code: int | None = None

    def settled(self, nucleotide_query: bool, nucleotide_database: bool) -> "SearchOptions":
        """Return a copy with the program and task named, refusing options that do not suit them."""
        program = PROGRAMS[nucleotide_query, nucleotide_database]
        if self.program not in (None, program):
            query = "nucleotide" if nucleotide_query else "protein"
            database = "nucleotide" if nucleotide_database else "protein"
            raise InputError(
                f"{query.title()} queries and a {database} database need {program}, not "
                f"{self.program}. Leave the program out, and the right one is chosen."
            )
        if self.task not in (None, *TASKS[program]):
            raise InputError(
                f"The tasks of {program} are {', '.join(TASKS[program])}. Choose one of those "
                f"instead of {self.task}."
            )
        if self.evalue <= 0:
            raise InputError("The E-value limit must be above 0.")
        for name, programs in {
            "min_identity": ["blastn"],
            "strand": ["blastn", "blastx"],
            "genetic_code": ["blastx", "tblastn"],
        }.items():
            if getattr(self, name) is not None and program not in programs:
                raise InputError(
                    f"{name} applies to {' and '.join(programs)}, not to {program}. Leave it out."
                )
        return replace(self, program=program, task=self.task or TASKS[program][0])

    def search_depth(self, shard_count: int) -> int:
        """Work out how many subjects to ask each shard for.

        One more than is kept shows whether a tie was cut. blastn also applies its limit before
        final scoring, where a tight one can lose the best hit, so its shards share a wider one. The
        other programs keep 1,050 there anyway, but they filter by coverage only after the limit,
        so they need subjects to spare for that.
        """
        if self.min_hsp_coverage and self.program != "blastn":
            return self.max_targets + _SPARE_SUBJECTS
        wide = (self.max_targets + 100) // shard_count if self.program == "blastn" else 0
        return max(self.max_targets + 1, wide)

    def arguments(self, shard_count: int = 1) -> list[object]:
        """Build the start of a shard's command line: the program, and each option that is set."""
        masking = None
        if self.mask_low_complexity is not None:
            masking = "yes" if self.mask_low_complexity else "no"
        flags = {
            "-task": self.task,
            "-evalue": self.evalue,
            "-max_target_seqs": self.search_depth(shard_count),
            "-word_size": self.word_size,
            "-dust" if self.program == "blastn" else "-seg": masking,
            "-perc_identity": self.min_identity,
            "-qcov_hsp_perc": self.min_hsp_coverage,
            "-strand": self.strand,
            "-query_gencode" if self.program == "blastx" else "-db_gencode": self.genetic_code,
        }
        command: list[object] = [self.program]
        for flag, value in flags.items():
            if value is not None:
                command += [flag, value]
        return command
