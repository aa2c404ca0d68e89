/* Runs the prefilter without Python, for emulators and sanitizers. Input is binary. */
#include <stdio.h>
#include <stdlib.h>

#include "prefilter.h"

static void *take(size_t size) {
    void *bytes = malloc(size ? size : 1);
    if (!bytes || fread(bytes, 1, size, stdin) != size) abort();
    return bytes;
}

/* Two int32 (proteins, profiles), the proteins' lengths and letters, and for each profile four
 * int32 and its nodes. Prints a line for each vector path that can run. */
static void print_pairs(void) {
    uint32_t *counts = take(2 * sizeof *counts), *lengths = take(counts[0] * sizeof *lengths);
    size_t total = 0;
    for (uint32_t p = 0; p < counts[0]; p++) total += lengths[p];
    char *letters = take(total);
    Profile *profiles = calloc(counts[1] + 1, sizeof *profiles);
    for (uint32_t p = 0; p < counts[1]; p++) {
        int32_t *s = take(4 * sizeof *s);
        profiles[p] = (Profile){take((size_t)s[0] * sizeof(Node)), s[0], s[1], s[2], s[3]};
        free(s);
    }

    WordIndex index;
    if (!index_build(&index, letters, lengths, counts[0])) abort();
    for (const VectorPath *const *path = vector_paths; *path; path++) {
        if (!(*path)->supported()) continue;
        size_t count;
        Pair *pairs = first_look(&index, profiles, counts[1], *path, &count);
        if (!pairs) abort();
        for (size_t p = 0; p < count; p++) pairs[p].chain /= 2;
        Alignment *found = second_look(&index, profiles, pairs, count, *path);
        if (!found) abort();
        printf("%s", (*path)->name);
        for (size_t p = 0; p < count; p++)
            if (found[p].estimate > 0)
                printf(" %d:%d:%d:%d", pairs[p].protein, pairs[p].profile, found[p].estimate,
                       found[p].is_single);
        printf("\n");
        free(pairs), free(found);
    }
    index_free(&index);
    for (uint32_t p = 0; p < counts[1]; p++) free((void *)profiles[p].nodes);
    free(counts), free(lengths), free(letters), free(profiles);
}

/* Three int32 (residues, nodes, bits), the digits, odds for CODES codes, and the transitions. */
static void print_bounds(void) {
    uint32_t *sizes = take(3 * sizeof *sizes), length = sizes[0], nodes = sizes[1];
    uint8_t *digits = take(length);
    double *odds = take(CODES * nodes * sizeof *odds);
    double *transitions = take(8 * nodes * sizeof *transitions);
    printf("%d %.9g\n", domain_may_reach(digits, length, odds, transitions, nodes, sizes[2]),
           composition_bias(digits, length, odds, (int)nodes));
    free(sizes), free(digits), free(odds), free(transitions);
}

int main(int argc, char **argv) {
    (void)argv;
    argc > 1 ? print_bounds() : print_pairs();
    return 0;
}
