def build_index(letters: bytes, lengths: bytes, /) -> object:
    """Index upper-case proteins laid end to end; `lengths` holds a uint32 for each."""

def find_candidates(index: object, nodes: bytes, settings: bytes, vector_path: str, /) -> bytes:
    """Takes profiles end to end, and five int32 for each: its length, its three cutoffs, and
    whether it has one domain. Gives four int32 for each candidate, as `words.PAIR` names them."""

def composition_bias(digits: bytes, odds: bytes, nodes: int, /) -> float:
    """Bits, for a protein in HMMER's codes; `odds` holds a double for each amino acid."""

def domain_may_reach(digits: bytes, odds: bytes, transitions: bytes, bits: float, /) -> bool:
    """Both tables are doubles, a row of nodes for each residue code or kind of transition."""

def vector_paths() -> list[str]:
    """The paths that this processor can run, best first."""
