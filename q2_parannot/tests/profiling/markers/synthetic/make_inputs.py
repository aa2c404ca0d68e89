"""Invent databases of MetaPhlAn 4 and 3, and four samples of reads, under the current folder."""

import bz2
import gzip
import pickle
import random
from pathlib import Path

rng = random.Random(1)
BACTERIA = "k__Bacteria|p__Pa|c__Ca|o__Oa|f__Fa", "2|10|20|30|40"
ARCHAEA = "k__Archaea|p__Pb|c__Cb|o__Ob|f__Fb", "2157|11|21|31|41"
# Family, genus and species, their TaxIDs, markers, genome length.
# The genomes are tiny, so that a few foreign reads leave an unclassified share.
SGBS = {
    "SGB1": (BACTERIA, "g__Alpha|s__Alpha_una", "50|60", 15, 3000),
    "SGB2": (BACTERIA, "g__Alpha|s__Alpha_una", "50|60", 12, 2500),
    "SGB3": (BACTERIA, "g__Alpha|s__Alpha_altera", "50|61", 12, 2200),
    "SGB4": (BACTERIA, "g__Beta|s__Beta_rara", "51|62", 12, 2000),
    "SGB5": (BACTERIA, "g__GGB5|s__GGB5_SGB5", "|", 4, 3000),  # too few markers to trim
    "SGB6": (ARCHAEA, "g__Gamma|s__Gamma_calida", "52|63", 11, 2700),
}
# Quasi-markers, and the other SGBs that carry them.
SHARED = {
    **{f"SGB1_m{n:02}": ["SGB3"] for n in range(6)},
    **{f"SGB2_m{n:02}": ["SGB4"] for n in range(3)},
    "SGB6_m00": ["SGB2", "SGB5"],
}
# For each SGB: reads on a marker of 300 bases, and how many of its markers have reads.
SAMPLES = {
    "mixed": {
        **{"SGB1": (12, 15), "SGB2": (5, 12), "SGB3": (8, 10)},
        **{"SGB4": (3, 4), "SGB5": (4, 3), "SGB6": (2, 8)},
    },
    "sparse": {"SGB1": (4, 13), "SGB2": (7, 12), "SGB4": (3, 3), "SGB6": (5, 2)},
    "foreign": {},
    "pure": {"SGB5": (6, 4)},
}


def invented(length):
    return "".join(rng.choices("ACGT", k=length))


def reverse_complement(bases):
    return bases[::-1].translate(str.maketrans("ACGT", "TGCA"))


def read_of(sequence, length, errors=0):
    start = rng.randrange(len(sequence) - length + 1)
    bases = list(sequence[start : start + length])
    for place in rng.sample(range(length), errors):
        bases[place] = rng.choice("ACGT".replace(bases[place], ""))
    return rng.choice([str, reverse_complement])("".join(bases))


def write_gzip(path, text):
    Path(path).write_bytes(gzip.compress(text.encode(), mtime=0))


taxonomy, markers, sequences = {}, {}, {}
for sgb, ((family, family_ids), names, ids, count, genome_length) in SGBS.items():
    lineage = f"{family}|{names}|t__{sgb}"
    taxonomy[lineage] = (f"{family_ids}|{ids}|", genome_length)
    for name in (f"{sgb}_m{n:02}" for n in range(count)):
        sequences[name] = invented(rng.randrange(200, 450))
        markers[name] = {
            "clade": f"t__{sgb}",
            "ext": SHARED.get(name, []),
            "len": len(sequences[name]),
            "taxon": lineage,
        }
# Reads from this stretch fit two markers equally well.
repeat = sequences["SGB2_m05"][:120]
sequences["SGB3_m05"] = repeat + sequences["SGB3_m05"][120:]

database = {"taxonomy": taxonomy, "markers": markers, "merged_taxon": {}}
Path("db/synthetic.pkl").write_bytes(bz2.compress(pickle.dumps(database, protocol=2)))
# For version 3, the same markers stand for species, and the SGBs are their genomes.
database = {
    "taxonomy": {name.replace("t__SGB", "t__GCA_"): value for name, value in taxonomy.items()},
    "markers": {
        name: marker
        | {"clade": marker["taxon"].split("|")[-2]}
        | {"ext": [other.replace("SGB", "GCA_") for other in marker["ext"]]}
        for name, marker in markers.items()
    },
    "merged_taxon": {},
}
Path("db3/synthetic.pkl").write_bytes(bz2.compress(pickle.dumps(database, protocol=2)))
write_gzip("markers.fna.gz", "".join(f">{name}\n{bases}\n" for name, bases in sequences.items()))

for sample, present in SAMPLES.items():
    reads = [invented(100) for _ in range({"foreign": 20, "pure": 0}.get(sample, 150))]
    for sgb, (depth, breadth) in present.items():
        own = [name for name in markers if name.startswith(sgb)][:breadth]
        for name in own + [name for name, others in SHARED.items() if sgb in others]:
            count = max(1, round(depth * len(sequences[name]) / 300 * rng.uniform(0.5, 1.5)))
            for _ in range(count):
                length, errors = rng.choice([80, 100, 100, 125]), rng.choice([0, 0, 1, 2])
                reads.append(read_of(sequences[name], length, errors))
    if len(present) > 1:
        reads += [read_of(repeat, 100) for _ in range(12)]
        for name in ("SGB1_m07", "SGB1_m08", "SGB2_m07", "SGB2_m08"):
            reads += [read_of(sequences[name], length) for length in (45, 60, 69, 70)]
            reads += [read_of(sequences[name], 100, errors) for errors in range(4, 12)]
    rng.shuffle(reads)
    records = (f"@r{n}\n{bases}\n+\n{'I' * len(bases)}\n" for n, bases in enumerate(reads))
    write_gzip(f"reads/{sample}.fastq.gz", "".join(records))
