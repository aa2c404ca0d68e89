"""The evidence's semantic type and format."""

from qiime2.plugin import SemanticType

from q2_parannot.framework.formats import StoredFormat
from q2_parannot.taxonomy.refinement.evidence import Evidence

ParannotTaxonomyEvidence = SemanticType("ParannotTaxonomyEvidence")


class ParannotTaxonomyEvidenceDirFmt(StoredFormat[Evidence]):
    """The BLAST evidence and the decision for every ASV."""

    STORED = Evidence


STORED_TYPES = {ParannotTaxonomyEvidence: ParannotTaxonomyEvidenceDirFmt}
