/* Estimates HMMER's score by joining ungapped segments across gaps and between domains. */
#include <stdlib.h>

#include "prefilter.h"

enum { GAP_OPEN = BITS(5) };

/* log2(n) in thirds of a bit, rounded down. */
static int log_score(uint64_t n) {
    int whole = 63 - __builtin_clzll(n);
    uint64_t thousandths = n * 1000 >> whole;
    return BITS(whole) + (thousandths >= 1260) + (thousandths >= 1587);
}

static int by_position(const void *left, const void *right) {
    const Segment *a = left, *b = right;
    return a->residue != b->residue ? a->residue - b->residue : a->node - b->node;
}

/* What a segment adds when its first `overlap` columns have been counted already. */
static int beyond_overlap(const Segment *segment, int overlap) {
    if (overlap <= 0) return segment->score;
    if (overlap >= segment->length) return 0;
    return (int)((int64_t)segment->score * (segment->length - overlap) / segment->length);
}

/* What `next` adds to a chain ending in `last`, as more of its domain or as a new one. */
static int link_score(const Segment *last, const Segment *next, int restart_cost) {
    int residue_overlap = last->residue + last->length - next->residue;
    int node_overlap = last->node + last->length - next->node;
    int overlap = residue_overlap > node_overlap ? residue_overlap : node_overlap;
    int shift = abs(residue_overlap - node_overlap);
    int restarted = beyond_overlap(next, residue_overlap) - restart_cost;
    if (overlap >= next->length) return restarted; /* a domain cannot run backwards */
    int continued =
        beyond_overlap(next, overlap) - GAP_OPEN - 3 * log_score((uint64_t)shift + 1) / 2;
    return continued > restarted ? continued : restarted;
}

static void keep_chain(Segments *segments, const int *follows, int tail) {
    bool in_chain[MAX_SEGMENTS];
    int count = segments->count;
    for (int s = count - 1; s >= 0; s--)
        if ((in_chain[s] = s == tail)) tail = follows[s];
    segments->count = segments->best_left_out = 0;
    for (int s = 0; s < count; s++) {
        Segment segment = segments->items[s];
        if (in_chain[s])
            segments->items[segments->count++] = segment;
        else if (segment.score > segments->best_left_out)
            segments->best_left_out = segment.score;
    }
}

int chain_segments(Segments *segments, const Profile *profile, int protein_length) {
    if (segments->overflowed) return UNBOUNDED;
    /* A domain could have begun at any cell, and pays for that choice. */
    int domain_cost = log_score((uint64_t)profile->length * (uint64_t)protein_length);
    int restart_cost = profile->one_domain ? UNBOUNDED : domain_cost;
    Segment *items = segments->items;
    qsort(items, (size_t)segments->count, sizeof *items, by_position);

    int ending_at[MAX_SEGMENTS], follows[MAX_SEGMENTS], best = 0, tail = -1;
    for (int next = 0; next < segments->count; next++) {
        ending_at[next] = items[next].score;
        follows[next] = -1;
        for (int last = 0; last < next; last++) {
            int score = ending_at[last] + link_score(&items[last], &items[next], restart_cost);
            if (score > ending_at[next]) ending_at[next] = score, follows[next] = last;
        }
        if (ending_at[next] > best) best = ending_at[next], tail = next;
    }

    keep_chain(segments, follows, tail);
    return best - domain_cost;
}
