/* Chosen pairs: from all of their diagonals to an estimate of HMMER's score. */
#include <stdlib.h>

#include "prefilter.h"

enum { RIVAL_SEGMENT = BITS(25) };

static Alignment look_at(const Profile *profile, Protein protein, int lowest_chain,
                         const VectorPath *path, Aligner *aligner) {
    Segments segments;
    scan_all_diagonals(profile, protein, path, &segments);
    int chain = chain_segments(&segments, profile, protein.length);
    if (chain < lowest_chain) return (Alignment){0, false};
    if (chain == UNBOUNDED) return (Alignment){chain, false};

    Alignment banded = banded_forward(aligner, profile, protein, &segments);
    /* A strong segment outside the chain means repeats, and the band may have the wrong one. */
    if (segments.best_left_out < RIVAL_SEGMENT) return banded;
    return (Alignment){max(chain, banded.estimate), false};
}

Alignment *second_look(const WordIndex *index, const Profile *profiles, const Pair *pairs,
                       size_t count, const VectorPath *path) {
    Aligner *aligner = aligner_new();
    Alignment *alignments = aligner ? malloc((count + 1) * sizeof *alignments) : NULL;
    for (size_t p = 0; alignments && p < count; p++) {
        Protein protein = index_protein(index, (uint32_t)pairs[p].protein);
        alignments[p] =
            look_at(&profiles[pairs[p].profile], protein, pairs[p].chain, path, aligner);
    }
    aligner_free(aligner);
    return alignments;
}
