"""Views of q2-types' contigs and genomes."""

from q2_types.feature_data_mag import MAGSequencesDirFmt
from q2_types.per_sample_sequences import ContigSequencesDirFmt, MultiMAGSequencesDirFmt

from q2_parannot.files.samples import named_files
from q2_parannot.framework.formats import location
from q2_parannot.framework.registration import Transformers
from q2_parannot.genes.assemblies import Assemblies, Assembly

transformer = Transformers()


@transformer
def contigs_to_assemblies(contigs: ContigSequencesDirFmt) -> Assemblies:
    return Assemblies(
        Assembly(name.removesuffix("_contigs"), file, is_genome=False)
        for name, file in named_files(location(contigs))
    )


@transformer
def mags_to_assemblies(mags: MAGSequencesDirFmt) -> Assemblies:
    return Assemblies(Assembly(*named, is_genome=True) for named in named_files(location(mags)))


@transformer
def mags_of_samples_to_assemblies(mags: MultiMAGSequencesDirFmt) -> Assemblies:
    return Assemblies(Assembly(*named, is_genome=True) for named in named_files(location(mags)))
