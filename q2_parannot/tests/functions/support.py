import pandas as pd
from scipy import sparse

from q2_parannot.abundances import Abundances
from q2_parannot.functions.kegg.definitions import import_definitions
from q2_parannot.functions.modules.scores import COMPLETENESS_FILE, score_modules
from q2_parannot.tests.support import new_folder


def table_of(values_by_sample):
    frame = pd.DataFrame(values_by_sample).fillna(0)
    return Abundances(list(frame.index), list(frame), sparse.csr_matrix(frame.to_numpy(float)))


def as_dict(table):
    frame = pd.DataFrame(table.values.toarray(), table.features, table.samples)
    return {sample: frame[sample][frame[sample] > 0].to_dict() for sample in frame}


def definitions_of(folder, **files):
    """File names are written with "_" for their dot."""
    source = new_folder(folder)
    for name, text in files.items():
        (source / name.replace("_", ".")).write_text(text, "utf-8", newline="")
    return import_definitions(source, new_folder(folder))


def modules_of(folder, **definitions):
    rows = "".join(f"{name}\t{text}\n" for name, text in definitions.items())
    return definitions_of(folder, modules_tsv="module\tdefinition\n" + rows)


def scored(definitions, kos_by_sample, folder, assessable=None):
    table = table_of({name: dict.fromkeys(kos, 2) for name, kos in kos_by_sample.items()})
    scores = score_modules(table, definitions, assessable, new_folder(folder))
    return pd.read_parquet(scores.folder / COMPLETENESS_FILE).set_index(["sample_id", "module"])
