"""Every action, import and export: through `qiime` and from Python, on tiny and on large input."""

import os
from collections.abc import Callable, Iterator
from contextlib import chdir
from functools import partial
from pathlib import Path
from typing import Any

from qiime2 import Artifact, Metadata
from qiime2.sdk import PluginManager

from .commands import command_usage
from .every_action_inputs import write_inputs
from .measure import new_folder, print_row, start_table, timed

# An import is a name, a type, a format and a path. An action is its name, a name for its results,
# and its arguments. An export is an artifact and a format. Lines that start with "-" are not shown.
STEPS = """
import kofam KofamDB KofamFolder kofam
import proteins GeneSets FastaFolder proteins
-import contigs SampleData[Contigs] ContigSequencesDirFmt contigs
filter_kofam some db=kofam metadata=kos.tsv
annotate_kos kos sequences=proteins db=kofam
command pkofamscan --fast --rule threshold -p 1 -i proteins -db kofam -o out --no_cache
command parannot-exec-annotation -f mapper -c config.yml --no-cache proteins/uniprot.faa
call_genes called sequences=contigs
build_gene_catalog built sequences=called/genes
-import study KofamHits KofamHitsDirFmt study-hits
assign_kos calls hits=study rule=top-hit
summarize_kos page1 assignments=calls/assignments metadata=metadata.tsv
export calls/assignments KofamWorkbook
export calls/assignments KofamScanMapper
export calls/assignments ParannotTSV
export study KofamScanDetailTSV
export study ParannotTSV
-import counts FeatureTable[Frequency] BIOMV210Format genes.biom
-import genomes FeatureTable[Frequency] BIOMV210Format genomes.biom
-import gene_taxa FeatureData[Taxonomy] TSVTaxonomyFormat gene-taxa.tsv
import kegg KeggDefinitions KeggFolder kegg
quantify_kos amounts assignments=calls/assignments table=counts
stratify_kos strata assignments=calls/assignments table=counts taxonomy=gene_taxa
quantify_genome_kos community ko_table=calls/ko_table table=genomes
score_modules modules ko_table=calls/ko_table definitions=kegg
summarize_modules page2 completeness=modules/completeness metadata=metadata.tsv
quantify_modules module_amounts ko_table=calls/ko_table definitions=kegg
collapse_pathways pathways ko_table=calls/ko_table definitions=kegg
summarize_functions page3 table=calls/ko_table definitions=kegg metadata=metadata.tsv
import taxdump TaxdumpDB TaxdumpFolder taxdump
-import old FeatureData[ProteinSequence] ProteinFASTAFormat old.faa
-import new FeatureData[ProteinSequence] ProteinFASTAFormat new.faa
-import queries FeatureData[ProteinSequence] ProteinFASTAFormat queries.faa
-import references FeatureData[Sequence] DNAFASTAFormat 16s.fna
-import labels FeatureData[Taxonomy] TSVTaxonomyFormat 16s-labels.tsv
-import asvs FeatureData[Sequence] DNAFASTAFormat asvs.fna
-import few FeatureData[Sequence] DNAFASTAFormat few-asvs.fna
-import taxonomy FeatureData[Taxonomy] TSVTaxonomyFormat asv-labels.tsv
make_blast_db rrna sequences=references taxids=16s-taxids.tsv
-make_blast_db db1 sequences=old taxids=taxids.tsv
-make_blast_db db2 sequences=new taxids=taxids.tsv
search_blast hits1 query=queries db=db1/db taxdump=taxdump
-search_blast hits2 query=queries db=db2/db taxdump=taxdump
make_diamond_db quick db=db1/db
search_diamond hits3 query=queries db=quick/diamond_db
combine_blast_hits both hits=hits1/hits,hits2/hits
classify_hits classified hits=both/combined_hits taxdump=taxdump
convert_to_blast6 six hits=both/combined_hits
summarize_blast page4 hits=both/combined_hits
export both/combined_hits ParannotBlastTabular
refine_taxonomy refined sequences=asvs taxonomy=taxonomy db=rrna/db taxdump=taxdump
reconcile_taxonomy again hits=refined/hits taxonomy=taxonomy taxdump=taxdump
summarize_refinement page5 evidence=refined/evidence
classify_consensus consensus query=few reference_reads=references reference_taxonomy=labels
import reads SampleData[SequencesWithQuality] SoapMetaSFastqList reads.list
import markers MarkerDB MarkerFolder markers
import catalog GeneCatalog CatalogFolder catalog
import sam ParannotReadHits SoapMetaSSamList sam.list
import mappings ParannotReadHits MetaphlanMappingFolder mappings
-import marker_sequences FeatureData[Sequence] DNAFASTAFormat markers.fna
-import genes FeatureData[Sequence] DNAFASTAFormat genes.fna
build_read_index by_marker reference=marker_sequences
-build_read_index by_gene reference=genes
align_reads aligned reads=reads index=by_marker/index
profile_markers taxa reads=reads index=by_marker/index db=markers
profile_marker_hits cohort hits=mappings db=markers
estimate_taxon_reads estimated stats=cohort/stats
export cohort/stats ParannotMetaphlanTable
profile_genes profile reads=reads index=by_gene/index catalog=catalog
profile_gene_hits counted hits=sam catalog=catalog
summarize_profiles page6 stats=profile/stats metadata=metadata.tsv
profile_functions functions reads=reads genes=genes db=kofam index=by_gene/index
""".strip().splitlines()


def run(data: Path, scratch: Path) -> None:
    """PARANNOT_SIZES may be "tiny" or "large", for only that half."""
    for size in os.environ.get("PARANNOT_SIZES", "tiny large").split():
        write_inputs(data, folder := new_folder(scratch), size == "large")
        start_table(
            f"Every action on {size} input: CPU seconds",
            *("Step", "As a command", "From Python", "Private MiB"),
        )
        with chdir(folder):
            for row in _time_steps():
                print_row(*row)


def _time_steps() -> Iterator[tuple]:
    results: dict[str, Any] = {}
    for line in STEPS:
        kind, *words = line.lstrip("-").split()
        title, command, call = _KINDS.get(kind, partial(_action, kind))(results, *words)
        python = call and timed(call)
        if line.startswith("-"):  # only the files are needed
            for key in (key for key in results if key.partition("/")[0] == words[0]):
                Path(key).parent.mkdir(exist_ok=True)
                results[key].save(f"{key}.qza")
        else:
            usage = command_usage(command, cwd=Path())
            yield title, usage.cpu, python.cpu if python else "", round(usage.private)


def _command(_results: dict[str, Any], *words: str) -> tuple:
    return f"`{words[0]}`", " ".join(words), None


def _import(results: dict[str, Any], name: str, kind: str, format_: str, path: str) -> tuple:
    command = f"qiime tools import --type {kind} --input-format {format_} --input-path {path}"
    return (
        f"import `{format_}`",
        f"{command} --output-path {name}.qza",
        lambda: results.update({name: Artifact.import_data(kind, path, format_)}),
    )


def _export(results: dict[str, Any], name: str, format_: str) -> tuple:
    command = f"qiime tools export --input-path {name}.qza --output-format {format_}"
    return (
        f"export `{results[name].type}` as `{format_}`",
        f"{command} --output-path {name}.{format_}",
        lambda: results[name].view(PluginManager().formats[format_].format),
    )


def _action(action_id: str, results: dict[str, Any], name: str, *settings: str) -> tuple:
    action = PluginManager().plugins["parannot"].actions[action_id]
    flags, arguments = [], {}
    for key, value in (setting.split("=") for setting in settings):
        flag = key.replace("_", "-")
        argument: Any = value
        if key in action.signature.inputs:
            flags += [f"--i-{flag}", *(f"{one}.qza" for one in value.split(","))]
            argument = (
                [results[one] for one in value.split(",")] if "," in value else results[value]
            )
        elif key == "taxids":
            flags += ["--m-taxids-file", value, "--m-taxids-column", "taxid"]
            argument = Metadata.load(value).get_column("taxid")
        elif key == "metadata":
            flags += ["--m-metadata-file", value]
            argument = Metadata.load(value)
        else:
            flags += [f"--p-{flag}", value]
        arguments[key] = argument

    def call() -> None:
        outputs = zip(action.signature.outputs, action(**arguments), strict=True)
        results.update({f"{name}/{key}": output for key, output in outputs})

    spelt = action_id.replace("_", "-")
    return f"`{spelt}`", f"qiime parannot {spelt} {' '.join(flags)} --output-dir {name}", call


_KINDS: dict[str, Callable] = {"import": _import, "export": _export, "command": _command}
