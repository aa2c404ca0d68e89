/* Seeds: places where a high-scoring word of the profile lies in a high-scoring window. */
#include <stdlib.h>

#include "prefilter.h"

typedef struct {
    int8_t scores[AMINO_ACIDS]; /* descending */
    uint8_t codes[AMINO_ACIDS];
} RankedNode;

static void rank_node(const Node node, RankedNode *ranked) {
    for (int code = 0; code < AMINO_ACIDS; code++) {
        int rank = 0;
        for (int other = 0; other < AMINO_ACIDS; other++)
            rank += node[other] > node[code] || (node[other] == node[code] && other < code);
        ranked->scores[rank] = node[code];
        ranked->codes[rank] = (uint8_t)code;
    }
}

/* Lists the words that reach the cutoff at five consecutive nodes; returns how many. */
static size_t list_words(const RankedNode *span, int cutoff, uint32_t *words) {
    const RankedNode *a = span, *b = span + 1, *c = span + 3, *d = span + 4;
    size_t count = 0;
    for (int i = 0; i < AMINO_ACIDS; i++) {
        int after_a = cutoff - a->scores[i];
        if (b->scores[0] + c->scores[0] + d->scores[0] < after_a) break;
        for (int j = 0; j < AMINO_ACIDS; j++) {
            int after_b = after_a - b->scores[j];
            if (c->scores[0] + d->scores[0] < after_b) break;
            for (int k = 0; k < AMINO_ACIDS; k++) {
                int after_c = after_b - c->scores[k];
                if (d->scores[0] < after_c) break;
                uint32_t stem =
                    (a->codes[i] * AMINO_ACIDS + b->codes[j]) * AMINO_ACIDS + c->codes[k];
                for (int l = 0; l < AMINO_ACIDS && d->scores[l] >= after_c; l++)
                    words[count++] = stem * AMINO_ACIDS + d->codes[l];
            }
        }
    }
    return count;
}

static bool add_seed(Seeds *seeds, const WordIndex *index, uint32_t place, int node) {
    if (seeds->count == seeds->capacity) {
        size_t capacity = 2 * seeds->capacity + 1024;
        uint64_t *items = realloc(seeds->items, capacity * sizeof *items);
        if (!items) return false;
        seeds->items = items;
        seeds->capacity = capacity;
    }
    uint32_t protein = index->owners[place / MARGIN];
    seeds->items[seeds->count++] = seed_pack(protein, (int)(place - index->starts[protein]), node);
    return true;
}

/* Groups are scattered over hundreds of megabytes, so waiting for them is the main cost. */
static void prefetch(const Group *group) {
    for (size_t line = 0; line < sizeof *group; line += 64)
        __builtin_prefetch((const char *)group + line);
}

static bool scan_words(const WordIndex *index, const Profile *profile, const VectorPath *path,
                       int node, const uint32_t *words, size_t count, Seeds *seeds) {
    /* Near either end of the profile, only part of the window has nodes. */
    int window_node = node - WINDOW_LEAD;
    int first = window_node < 0 ? -window_node : 0;
    int end = profile->length - window_node < WINDOW ? profile->length - window_node : WINDOW;
    const Node *nodes = profile->nodes + (window_node + first);

    for (size_t w = 0; w < count; w++) {
        if (w + 2 < count) prefetch(&index->groups[index->first_group[words[w + 2]]]);
        for (uint32_t g = index->first_group[words[w]]; g < index->first_group[words[w] + 1]; g++) {
            uint32_t lanes =
                path->scan_group(&index->groups[g], first, end, nodes, profile->window_cutoff);
            for (; lanes; lanes &= lanes - 1) {
                uint32_t place = index->places[(size_t)g * LANES + (size_t)__builtin_ctz(lanes)];
                if (!add_seed(seeds, index, place, node)) return false;
            }
        }
    }
    return true;
}

bool find_seeds(const WordIndex *index, const Profile *profile, const VectorPath *path,
                Seeds *seeds) {
    RankedNode *ranked = malloc((size_t)profile->length * sizeof *ranked);
    uint32_t *words = malloc(WORDS * sizeof *words);
    bool ok = ranked && words;
    for (int node = 0; ok && node < profile->length; node++)
        rank_node(profile->nodes[node], &ranked[node]);
    for (int node = 0; ok && node + WORD_SPAN <= profile->length; node++) {
        size_t count = list_words(ranked + node, profile->word_cutoff, words);
        ok = scan_words(index, profile, path, node, words, count, seeds);
    }
    free(ranked);
    free(words);
    return ok;
}
