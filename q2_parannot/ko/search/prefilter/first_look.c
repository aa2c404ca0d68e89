/* Profiles against a block: from seeds to the pairs that deserve a second look. */
#include <stdlib.h>

#include "prefilter.h"

enum { WEAKEST_CHAIN = BITS(5) };

static int ascending(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* Adds at most one pair for each seed. */
static Pair *chain_seeds(const WordIndex *index, const Profile *profile, int number, Seeds seeds,
                         Pair *next) {
    if (seeds.count) qsort(seeds.items, seeds.count, sizeof *seeds.items, ascending);
    for (size_t first = 0, end = 0; first < seeds.count; first = end) {
        uint32_t owner = seed_protein(seeds.items[first]);
        while (end < seeds.count && seed_protein(seeds.items[end]) == owner) end++;
        Protein protein = index_protein(index, owner);
        Segments segments;
        extend_seeds(profile, protein, seeds.items + first, end - first, &segments);
        int chain = chain_segments(&segments, profile, protein.length);
        if (chain >= WEAKEST_CHAIN) *next++ = (Pair){(int32_t)owner, number, chain};
    }
    return next;
}

Pair *first_look(const WordIndex *index, const Profile *profiles, size_t profile_count,
                 const VectorPath *path, size_t *count) {
    Seeds *seeds = calloc(profile_count + 1, sizeof *seeds);
    if (!seeds) return NULL;
    Pair *pairs = NULL;
    if (find_seeds(index, profiles, profile_count, path, seeds)) {
        size_t room = 1;
        for (size_t p = 0; p < profile_count; p++) room += seeds[p].count;
        pairs = malloc(room * sizeof *pairs);
    }
    Pair *next = pairs;
    for (size_t p = 0; p < profile_count; p++) {
        if (pairs) next = chain_seeds(index, &profiles[p], (int)p, seeds[p], next);
        free(seeds[p].items);
    }
    free(seeds);
    *count = pairs ? (size_t)(next - pairs) : 0;
    return pairs;
}
