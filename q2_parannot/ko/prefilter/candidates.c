/* One profile against a block: a cheap first estimate, then a second look at what passes. */
#include <stdlib.h>

#include "prefilter.h"

enum { WORTH_A_SECOND_LOOK = BITS(5) };

static int ascending(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

bool find_candidates(const WordIndex *index, const Profile *profile, const VectorPath *path,
                     Candidate *candidates, size_t *count) {
    Seeds seeds = {0};
    Segments *segments = malloc(sizeof *segments);
    bool ok = segments && find_seeds(index, profile, path, &seeds);
    if (ok && seeds.count) qsort(seeds.items, seeds.count, sizeof *seeds.items, ascending);

    *count = 0;
    for (size_t first = 0, end = 0; ok && first < seeds.count; first = end) {
        uint32_t number = seed_protein(seeds.items[first]);
        while (end < seeds.count && seed_protein(seeds.items[end]) == number) end++;
        Protein protein = index_protein(index, number);

        extend_seeds(profile, protein, seeds.items + first, end - first, segments);
        int estimate = estimate_score(segments, profile, protein.length);
        if (estimate < WORTH_A_SECOND_LOOK) continue;

        scan_all_diagonals(profile, protein, path, segments);
        int second = estimate_score(segments, profile, protein.length);
        candidates[(*count)++] =
            (Candidate){(int32_t)number, second > estimate ? second : estimate};
    }
    free(seeds.items);
    free(segments);
    return ok;
}
