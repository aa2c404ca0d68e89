/* Profiles against a block: from seeds to estimates of their pairs' scores. */
#include <stdlib.h>

#include "prefilter.h"

enum { WORTH_A_SECOND_LOOK = BITS(5), RIVAL_SEGMENT = BITS(25) };

static int ascending(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* Each look costs more than the last, and is taken only if that one was promising. */
static bool judge_pair(const Profile *profile, Protein protein, const uint64_t *seeds, size_t count,
                       const VectorPath *path, Aligner *aligner, Alignment *alignment) {
    Segments seeded, scanned;
    extend_seeds(profile, protein, seeds, count, &seeded);
    int first = chain_segments(&seeded, profile, protein.length);
    if (first < WORTH_A_SECOND_LOOK) return false;

    scan_all_diagonals(profile, protein, path, &scanned);
    int second = chain_segments(&scanned, profile, protein.length);
    int estimate = second > first ? second : first;
    if (estimate < profile->lowest_estimate) return false;

    *alignment = (Alignment){estimate, false};
    if (estimate == UNBOUNDED) return true;
    Alignment banded =
        banded_forward(aligner, profile, protein, second > first ? &scanned : &seeded);
    /* A strong segment outside the chain means repeats, and the band may have the wrong one. */
    if (scanned.best_left_out < RIVAL_SEGMENT)
        *alignment = banded;
    else if (banded.estimate > estimate)
        alignment->estimate = banded.estimate;
    return true;
}

/* Adds at most one candidate for each seed. */
static Candidate *judge_seeds(const WordIndex *index, const Profile *profile, int number,
                              Seeds seeds, const VectorPath *path, Aligner *aligner,
                              Candidate *next) {
    if (seeds.count) qsort(seeds.items, seeds.count, sizeof *seeds.items, ascending);
    for (size_t first = 0, end = 0; first < seeds.count; first = end) {
        uint32_t protein = seed_protein(seeds.items[first]);
        while (end < seeds.count && seed_protein(seeds.items[end]) == protein) end++;
        *next = (Candidate){.protein = (int32_t)protein, .profile = number};
        next += judge_pair(profile, index_protein(index, protein), seeds.items + first, end - first,
                           path, aligner, &next->alignment);
    }
    return next;
}

Candidate *find_candidates(const WordIndex *index, const Profile *profiles, size_t profile_count,
                           const VectorPath *path, size_t *count) {
    Seeds *seeds = calloc(profile_count + 1, sizeof *seeds);
    if (!seeds) return NULL;
    Candidate *candidates = NULL;
    Aligner *aligner = aligner_new();
    if (aligner && find_seeds(index, profiles, profile_count, path, seeds)) {
        size_t room = 1;
        for (size_t p = 0; p < profile_count; p++) room += seeds[p].count;
        candidates = malloc(room * sizeof *candidates);
    }
    Candidate *next = candidates;
    for (size_t p = 0; p < profile_count; p++) {
        if (candidates)
            next = judge_seeds(index, &profiles[p], (int)p, seeds[p], path, aligner, next);
        free(seeds[p].items);
    }
    free(seeds);
    aligner_free(aligner);
    *count = candidates ? (size_t)(next - candidates) : 0;
    return candidates;
}
