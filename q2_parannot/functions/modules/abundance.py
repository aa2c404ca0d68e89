"""How abundant a module is: as abundant as its scarcest step."""

import numpy as np
from scipy import sparse

from q2_parannot.abundances import Abundances
from q2_parannot.functions.kegg.definitions import KeggDefinitions, requirements
from q2_parannot.functions.kegg.module_grammar import Node
from q2_parannot.functions.ko_tables import by_ko


def quantify_modules(table: Abundances, definitions: KeggDefinitions) -> Abundances:
    """Work out each module's abundance: the least of parts that are all needed, and the sum of
    alternatives. Modules that no sample has whole are left out.
    """
    table, _ = by_ko(table)
    values = dict(zip(table.features, table.values.toarray(), strict=True))
    nothing = np.zeros(len(table.samples))

    def abundance(node: Node) -> np.ndarray:
        if isinstance(node, str):
            return values.get(node, nothing)
        parts = np.array(list(map(abundance, node.parts)))
        if node.operator != ",":
            return parts.min(axis=0)
        # Alternatives may share a KO, as in "(A+B),(A+C)", and it can serve only one of them.
        needs = list(map(_always_needed, node.parts))
        caps = [
            abundance(ko) + parts[[ko not in own for own in needs]].sum(axis=0)
            for ko in set.union(*needs)
        ]
        return np.min([parts.sum(axis=0), *caps], axis=0)

    required = requirements(definitions.modules)
    for module, node in required.items():
        values[module] = abundance(node)
    names = sorted(required)
    matrix = sparse.csr_matrix(np.array([values[name] for name in names]))
    return Abundances(names, table.samples, matrix).observed()


def _always_needed(node: Node) -> set[str]:
    if isinstance(node, str):
        return {node}
    combine = set.intersection if node.operator == "," else set.union
    return combine(*map(_always_needed, node.parts))
