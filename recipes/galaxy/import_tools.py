"""Wrappers that lay out datasets as the folder that `qiime tools import` takes."""

import shutil
import tarfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from tool_xml import Tool, add, quoted

from q2_parannot.blast.example_data import write_example_taxdump
from q2_parannot.files.scratch import scratch_folder
from q2_parannot.functions.example_data import write_example_definitions
from q2_parannot.ko.example_data import write_example_kofam, write_example_proteins
from q2_parannot.profiling.example_data import write_example_catalog, write_example_markers


class Dataset(NamedTuple):
    key: str
    label: str
    file: str  # its name in the folder
    example: str | None  # the file or folder of the example that tests it
    optional: bool = False


class Import(NamedTuple):
    semantic_type: str
    format: str
    description: str
    datasets: list[Dataset]  # none, for any number of FASTA files
    write_example: Callable[[Path], Path]
    dois: tuple[str, ...] = ()


IMPORTS = {
    "kofam": Import(
        "KofamDB",
        "KofamFolder",
        "KOfam's profiles and thresholds",
        [
            Dataset("ko_list", "ko_list", "ko_list", "ko_list"),
            Dataset("profiles", "profiles.tar.gz", "profiles.tar.gz", "profiles"),
        ],
        write_example_kofam,
        ("10.1093/bioinformatics/btz859",),
    ),
    "gene-sets": Import(
        "GeneSets",
        "FastaFolder",
        "the proteins or genes of each sample",
        [],
        write_example_proteins,
    ),
    "taxdump": Import(
        "TaxdumpDB",
        "TaxdumpFolder",
        "NCBI's taxonomy",
        [Dataset("taxdump", "taxdump.tar.gz", "taxdump.tar.gz", ".")],
        write_example_taxdump,
        ("10.1093/database/baaa062",),
    ),
    "markers": Import(
        "MarkerDB",
        "MarkerFolder",
        "a marker database",
        [
            Dataset("pickle", "MetaPhlAn's .pkl", "markers.pkl", None, True),
            Dataset("markers", "Or SOAPMetaS's markers JSON", "markers.json", "markers.json", True),
            Dataset("taxonomy", "With its taxonomy JSON", "taxonomy.json", "taxonomy.json", True),
            Dataset("exclude", "Markers to exclude", "exclude.txt", None, True),
        ],
        write_example_markers,
        ("10.1038/nmeth.3589",),
    ),
    "catalog": Import(
        "GeneCatalog",
        "CatalogFolder",
        "a gene catalogue's lengths and species",
        [
            Dataset("matrix", "Reference matrix", "genes.matrix", "genes.matrix"),
            Dataset("species", "Species and genome lengths", "species.list", None, True),
        ],
        write_example_catalog,
    ),
    "kegg": Import(
        "KeggDefinitions",
        "KeggFolder",
        "KEGG's modules and pathways",
        [
            Dataset("modules", "Module definitions", "modules.txt", "modules.tsv", True),
            Dataset("hierarchy", "KO hierarchy (ko00001)", "ko00001.keg", "ko00001.keg", True),
        ],
        write_example_definitions,
        ("10.1093/nar/28.1.27",),
    ),
}
# A sample's name is a user's text, so the test's would break a careless command.
_AWKWARD_SAMPLE = "it's $(a) gut; 1.faa"


def import_tool(name: str, spec: Import, test_data: Path | None) -> Tool:
    help_ = f"Checks the files, and stores them as a QIIME 2 artifact of type {spec.semantic_type}."
    tool = Tool(f"import-{name}", f"Import {spec.description}", help_, spec.dois)
    tool.command.append("mkdir in out &&")
    for key, label, file, example, optional in spec.datasets:
        add(
            tool.inputs,
            "param",
            name=key,
            type="data",
            format="data",
            label=label,
            optional=str(optional).lower(),
        )
        tool.command += [f"#if ${key}", f"ln -s {quoted(f'${key}')} in/{file} &&", "#end if"]
        if example:
            add(tool.test, "param", name=key, value=f"{name}.{file}")
    if not spec.datasets:
        _add_samples(tool)
    tool.command += [
        f"qiime tools import --type {spec.semantic_type} --input-format {spec.format}",
        "--input-path in --output-path out/imported.qza",
    ]
    tool.add_output("imported", spec.semantic_type)
    if test_data:
        _write_test_data(name, spec, test_data)
    return tool


def _add_samples(tool: Tool) -> None:
    label = "A FASTA dataset for each sample, which takes its name"
    add(
        tool.inputs,
        "param",
        name="samples",
        type="data",
        format="fasta,fasta.gz",
        multiple="true",
        label=label,
    )
    tool.command += [
        "#import re",
        "#for $sample in $samples",
        r"#set $name = re.sub(r'[^\w .-]|^\.', '_', str($sample.element_identifier))",
        r"#set $is_named = re.search(r'(?i)\.(faa|fna|fa|fasta)(\.gz)?\Z', $name)",
        "#set $ending = '' if $is_named else '.fasta'",
        f"ln -s {quoted('$sample')} in/{quoted('$name + $ending')} &&",
        "#end for",
    ]
    add(tool.test, "param", name="samples", value=_AWKWARD_SAMPLE, ftype="fasta")


def _write_test_data(name: str, spec: Import, test_data: Path) -> None:
    with scratch_folder() as scratch:
        folder = spec.write_example(scratch)
        if not spec.datasets:
            shutil.copyfile(next(folder.iterdir()), test_data / _AWKWARD_SAMPLE)
        for dataset in spec.datasets:
            target = test_data / f"{name}.{dataset.file}"
            if dataset.example and (folder / dataset.example).is_dir():
                with tarfile.open(target, "w:gz") as archive:
                    archive.add(folder / dataset.example, dataset.example)
            elif dataset.example:
                shutil.copyfile(folder / dataset.example, target)
