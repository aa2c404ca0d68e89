/* Runs the prefilter without Python, for emulators and sanitizers.
 *
 * Input: five int32 (proteins, nodes, word cutoff, window cutoff, one domain), the proteins'
 * lengths, their letters and the nodes. Output: a line for each vector path that can run.
 */
#include <stdio.h>
#include <stdlib.h>

#include "prefilter.h"

static void *take(size_t size) {
    void *bytes = malloc(size ? size : 1);
    if (!bytes || fread(bytes, 1, size, stdin) != size) abort();
    return bytes;
}

int main(void) {
    uint32_t *header = take(5 * sizeof *header), count = header[0];
    uint32_t *lengths = take(count * sizeof *lengths);
    size_t total = 0;
    for (uint32_t p = 0; p < count; p++) total += lengths[p];
    char *letters = take(total);
    void *nodes = take(header[1] * sizeof(Node));
    Profile profile = {nodes, (int)header[1], (int)header[2], (int)header[3], header[4]};

    WordIndex index;
    Candidate *candidates = malloc((count + 1) * sizeof *candidates);
    if (!index_build(&index, letters, lengths, count)) abort();
    for (const VectorPath *const *path = vector_paths; *path; path++) {
        size_t found;
        if (!(*path)->supported()) continue;
        if (!find_candidates(&index, &profile, *path, candidates, &found)) abort();
        printf("%s", (*path)->name);
        for (size_t c = 0; c < found; c++)
            printf(" %d:%d", candidates[c].protein, candidates[c].estimate);
        printf("\n");
    }
    index_free(&index);
    free(header), free(lengths), free(letters), free(nodes), free(candidates);
    return 0;
}
