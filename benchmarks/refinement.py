"""refine-taxonomy beside QIIME_blast's blastn command alone, on every V4 ASV of the test data."""

import subprocess
import sys
from collections import Counter
from pathlib import Path

from q2_parannot.blast.blast_plus import run_blast
from q2_parannot.files.download import unpack
from q2_parannot.taxonomy.search.cutoffs import Cutoffs

from .measure import gunzipped, new_folder, print_row, start_table, timed

STUDIES = ("studies/moving-pictures-gg138", "mocks/mock-12", "mocks/mock-18", "mocks/mock-22")
THEIR_TARGETS = 20
THEIR_COMMAND = f"blastn -task blastn -dust no -max_target_seqs {THEIR_TARGETS}"
THEIR_COLUMNS = "6 qacc staxids sacc evalue bitscore qcovus pident length"


def run(data: Path, scratch: Path) -> None:
    """One study, then four as a single run, in which the shortest ASV sets the search's cutoffs."""
    for studies in (STUDIES[:1], STUDIES):
        refine(studies, data, new_folder(scratch))


def refine(studies: tuple[str, ...], data: Path, scratch: Path) -> None:
    # Imported here, so that the processes of the memory benchmarks do not load them.
    import pandas as pd
    from q2_types.feature_data import DNAFASTAFormat
    from qiime2 import Artifact
    from qiime2.sdk import PluginManager

    actions = PluginManager().plugins["parannot"].actions
    data /= "taxonomy"

    def pooled(semantic_type: str, file: str) -> Artifact:
        series = pd.concat(Artifact.load(data / study / file).view(pd.Series) for study in studies)
        return Artifact.import_data(semantic_type, series[~series.index.duplicated()])

    references = gunzipped(data / "ref16s/refseq_16S_bacteria.fna.gz", scratch)
    taxids = gunzipped(data / "ref16s/taxid_map.tsv.gz", scratch)
    files = ["-in", references.name, "-taxid_map", taxids.name, "-out", "db"]
    run_blast("makeblastdb", *files, "-dbtype", "nucl", "-parse_seqids", cwd=scratch)
    unpack(data / "taxdump.tar.gz", dump := new_folder(scratch), lambda name: name.endswith(".dmp"))
    inputs = {
        "sequences": pooled("FeatureData[Sequence]", "rep-seqs.qza"),
        "taxonomy": pooled("FeatureData[Taxonomy]", "taxonomy.qza"),
        "db": actions["link_blast_db"](str(scratch / "db")).db,
        "taxdump": Artifact.import_data("TaxdumpDB", str(dump), "TaxdumpFolder"),
    }
    asvs = inputs["sequences"].view(DNAFASTAFormat)
    flags = [
        f"--i-{name}={artifact.save(str(scratch / name))}" for name, artifact in inputs.items()
    ]
    command = [
        f"{sys.prefix}/bin/qiime",
        "parannot",
        "refine-taxonomy",
        *flags,
        f"--output-dir={scratch}/out",
    ]

    theirs = timed(
        run_blast,
        *THEIR_COMMAND.split(),
        "-query",
        asvs,
        "-db",
        "db",
        "-outfmt",
        THEIR_COLUMNS,
        cwd=scratch,
    )
    action = timed(actions["refine_taxonomy"], **inputs)
    whole_command = timed(subprocess.run, command, check=True, capture_output=True)
    start_table(
        f"Refining {len(inputs['taxonomy'].view(pd.Series)):,} V4 ASVs",
        "Run",
        "CPU seconds",
        "Speed-up",
    )
    print_row("QIIME_blast's blastn command", theirs.cpu, "")
    for name, ours in [
        ("refine-taxonomy, from Python", action),
        ("the same as a `qiime` command, with its start-up", whole_command),
    ]:
        print_row(name, ours.cpu, f"{theirs.cpu / ours.cpu:.1f}x")

    hits = action.result.hits.view(pd.DataFrame)
    compare_candidates(
        theirs.result, hits[["qseqid", "sseqid", "pident", "qcovhsp", "evalue"]].values.tolist()
    )


def compare_candidates(their_table: str, our_hits: list[list]) -> None:
    admit = Cutoffs().admit
    theirs = {
        (asv, subject, float(pident), float(evalue))
        for asv, _, subject, evalue, _, coverage, pident, _ in map(
            str.split, their_table.splitlines()
        )
        if admit(float(pident), float(coverage), float(evalue))
    }
    ours = {
        (asv, subject.split(".")[0], pident, evalue)
        for asv, subject, pident, coverage, evalue in our_hits
        if admit(pident, coverage, evalue)
    }
    listed = {(row[0], row[2]) for row in map(str.split, their_table.splitlines())}
    full = {
        asv for asv, count in Counter(asv for asv, _ in listed).items() if count == THEIR_TARGETS
    }
    beyond = {hit for hit in ours - theirs if hit[0] in full and hit[:2] not in listed}
    print(
        f"\nOf its {len(theirs):,} candidates, {len(ours & theirs):,} are ours too. We also see "
        f"{len(beyond):,} "
        f"beyond its limit of {THEIR_TARGETS} hits, and {len(ours - theirs - beyond):,} others."
    )
