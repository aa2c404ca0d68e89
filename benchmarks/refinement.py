"""refine-taxonomy beside QIIME_blast's blastn command alone, on real ASVs of three lengths."""

import subprocess
import sys
from collections import Counter
from pathlib import Path

import pandas as pd
from qiime2 import Artifact
from qiime2.sdk import PluginManager

from q2_parannot.blast.blast_plus import run_blast
from q2_parannot.files.archives import unpack
from q2_parannot.files.fasta import format_record, read_fasta
from q2_parannot.taxonomy.search.cutoffs import Cutoffs

from .measure import Timed, gunzipped, new_folder, print_row, start_table, timed

# The study, its files, and one in how many ASVs the peer is timed on.
STUDIES = {
    "V4": ("moving-pictures-gg138", "rep-seqs.qza", "taxonomy.qza", 4),
    "V3-V4": ("horse-skin-silva138", "rep-seqs.qza", "taxonomy.qza", 150),
    "Full length": ("pacbio-atcc-gtdb", "dna-sequences.fasta.gz", "taxonomy-mixed.qza", 6),
}
SHORT_ASV = 40
THEIR_TARGETS = 20
THEIR_COMMAND = f"blastn -task blastn -dust no -max_target_seqs {THEIR_TARGETS}"
THEIR_COLUMNS = "6 qacc sacc evalue qcovhsp pident"


def run(data: Path, scratch: Path) -> None:
    actions = PluginManager().plugins["parannot"].actions
    data /= "taxonomy"
    references = gunzipped(data / "ref16s/refseq_16S_bacteria.fna.gz", scratch)
    taxids = gunzipped(data / "ref16s/taxid_map.tsv.gz", scratch)
    files = ["-in", references.name, "-taxid_map", taxids.name, "-out", "db"]
    run_blast("makeblastdb", *files, "-dbtype", "nucl", "-parse_seqids", cwd=scratch)
    unpack(data / "taxdump.tar.gz", dump := new_folder(scratch), lambda name: name.endswith(".dmp"))
    shared = {
        "db": actions["link_blast_db"](str(scratch / "db")).db,
        "taxdump": Artifact.import_data("TaxdumpDB", str(dump), "TaxdumpFolder"),
    }
    start_table(
        f"Refining real ASVs and one of {SHORT_ASV} bases: CPU seconds (speed-up)",
        *("ASVs", "Its command", "From Python", "As a `qiime` command", "At 97% identity"),
        *("Its candidates found", "More, beyond its 20 hits", "Others"),
    )
    for name, (study, sequences, taxonomy, step) in STUDIES.items():
        asvs = read_asvs(data / "studies" / study / sequences)
        theirs = search_as_qiime_blast(dict(list(asvs.items())[::step]), scratch)
        their_cpu = theirs.cpu * len(asvs) / len(range(0, len(asvs), step))
        asvs["short"] = next(iter(asvs.values()))[:SHORT_ASV]
        inputs = shared | {
            "sequences": Artifact.import_data("FeatureData[Sequence]", write_asvs(asvs, scratch)),
            "taxonomy": Artifact.load(data / "studies" / study / taxonomy),
        }
        action = timed(actions["refine_taxonomy"], **inputs)
        command = timed(
            subprocess.run, as_command(inputs, scratch), check=True, capture_output=True
        )
        loose = timed(actions["refine_taxonomy"], **inputs, min_identity=97.0)
        print_row(
            f"{name}, {len(asvs) - 1:,}",
            their_cpu,
            *(f"{ours.cpu:.1f} ({their_cpu / ours.cpu:.0f}x)" for ours in (action, command, loose)),
            *compare_candidates(theirs.result, action.result.hits.view(pd.DataFrame)),
        )


def read_asvs(path: Path) -> dict[str, str]:
    if path.suffix == ".qza":
        return {name: str(bases) for name, bases in Artifact.load(path).view(pd.Series).items()}
    return {record.id: record.sequence.decode() for record in read_fasta(path)}


def write_asvs(asvs: dict[str, str], scratch: Path) -> str:
    path = new_folder(scratch) / "asvs.fasta"
    path.write_bytes(b"".join(format_record(name, bases.encode()) for name, bases in asvs.items()))
    return str(path)


def search_as_qiime_blast(asvs: dict[str, str], scratch: Path) -> Timed:
    files = ["-query", write_asvs(asvs, scratch), "-db", "db", "-outfmt", THEIR_COLUMNS]
    return timed(run_blast, *THEIR_COMMAND.split(), *files, cwd=scratch)


def as_command(inputs: dict[str, Artifact], scratch: Path) -> list[str]:
    folder = new_folder(scratch)
    flags = [f"--i-{name}={artifact.save(str(folder / name))}" for name, artifact in inputs.items()]
    words = [f"{sys.prefix}/bin/qiime", "parannot", "refine-taxonomy"]
    return [*words, *flags, f"--output-dir={folder}/out"]


def compare_candidates(their_table: str, our_hits: pd.DataFrame) -> list[str]:
    """Count, for the ASVs that both searched, the candidates that either found."""
    admit = Cutoffs().admit
    rows = [line.split() for line in their_table.splitlines()]
    listed = {(asv, subject) for asv, subject, *_ in rows}
    subjects = Counter(asv for asv, _ in listed)
    theirs = {
        (asv, subject, float(pident), float(evalue))
        for asv, subject, evalue, coverage, pident in rows
        if admit(float(pident), float(coverage), float(evalue))
    }
    ours = {
        (hit.qseqid, hit.sseqid.split(".")[0], hit.pident, hit.evalue)
        for hit in our_hits.itertuples()
        if hit.qseqid in subjects and admit(hit.pident, hit.qcovhsp, hit.evalue)
    }
    beyond = {h for h in ours - theirs if subjects[h[0]] == THEIR_TARGETS and h[:2] not in listed}
    return [
        f"{len(ours & theirs):,} of {len(theirs):,}",
        f"{len(beyond):,}",
        f"{len(ours - theirs - beyond):,}",
    ]
