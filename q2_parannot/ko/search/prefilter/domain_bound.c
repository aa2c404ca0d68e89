/* An upper bound on a pair's best domain: the Forward score of one pass through the profile.
 *
 * HMMER's own Forward adds up all domains, so it lets through a modular protein even when no
 * single domain is good enough, and those are the costliest pairs to score in full.
 */
#include <math.h>
#include <stdlib.h>

#include "prefilter.h"

/* Rows of `transitions`. The first four lead into a node's match state, the rest out of it. */
enum { BM, MM, IM, DM, MD, MI, II, DD };

/* Starting this low gives a double room for this many bits, with no rescaling to lose a path. */
enum { START_BITS = -900, ROOM_BITS = 1850 };

typedef struct {
    double *restrict match, *restrict insert, *restrict delete; /* entry k is node k - 1 */
} Row;

/* Fills the row for one more residue; returns the summed odds of the paths that end in it. */
static double advance(Row from, Row to, const double *odds, const double *transitions,
                      size_t nodes) {
    const double *t[8];
    for (size_t kind = 0; kind < 8; kind++) t[kind] = transitions + kind * nodes;
    double start = ldexp(1, START_BITS), ending = 0, deleted = 0;
    for (size_t k = 0; k < nodes; k++)
        to.match[k + 1] = odds[k] * (start * t[BM][k] + from.match[k] * t[MM][k] +
                                     from.insert[k] * t[IM][k] + from.delete[k] * t[DM][k]);
    for (size_t k = 0; k < nodes; k++) {
        to.insert[k + 1] = from.match[k + 1] * t[MI][k] + from.insert[k + 1] * t[II][k];
        to.delete[k + 1] = deleted;
        ending += to.match[k + 1] + deleted;
        deleted = deleted * t[DD][k] + to.match[k + 1] * t[MD][k];
    }
    return ending;
}

bool domain_may_reach(const uint8_t *digits, size_t length, const double *odds,
                      const double *transitions, size_t nodes, double bits) {
    size_t width = nodes + 1;
    double *cells = calloc(6 * width, sizeof *cells);
    if (!cells) return true;
    Row rows[2] = {{cells, cells + width, cells + 2 * width},
                   {cells + 3 * width, cells + 4 * width, cells + 5 * width}};

    /* HMMER's length terms, with the flanks free: entering, leaving and the null model. */
    double length_bits = 2 * log2(2 / (length + 2.0)) + log2(length + 1.0) + 1 / log(2);
    double target = exp2(fmin(bits - length_bits, ROOM_BITS) + START_BITS), total = 0;
    for (size_t i = 0; i < length && total < target; i++)
        total +=
            advance(rows[i % 2], rows[1 - i % 2], odds + digits[i] * nodes, transitions, nodes);
    free(cells);
    return total >= target;
}
