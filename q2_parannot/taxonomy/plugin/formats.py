"""The evidence's semantic type and format."""

from qiime2.plugin import SemanticType

from ...framework.formats import StoredFormat
from ..evidence import Evidence

ParannotTaxonomyEvidence = SemanticType("ParannotTaxonomyEvidence")


class ParannotTaxonomyEvidenceDirFmt(StoredFormat[Evidence]):
    """The BLAST evidence and the decision for every ASV."""

    STORED = Evidence


STORED_TYPES = {ParannotTaxonomyEvidence: ParannotTaxonomyEvidenceDirFmt}
