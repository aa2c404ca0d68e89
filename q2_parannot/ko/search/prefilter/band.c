/* The cells around a chain of segments, in which nearly all of a pair's score lies. */
#include "prefilter.h"

/* Away from a segment the alignment can drift, so the band grows by a node every few residues. */
enum { HALF_WIDTH = 12, RESIDUES_PER_NODE = 3, MOST_GROWTH = 48 };

static void cover(Segment segment, int first_row, int end_row, int nodes, Span *rows) {
    for (int row = first_row; row < end_row; row++) {
        int distance = max(0, max(segment.residue - row, row - segment.residue - segment.length));
        int reach = HALF_WIDTH + min(distance / RESIDUES_PER_NODE, MOST_GROWTH);
        int node = segment.node + row - segment.residue;
        int first = max(0, node - reach), end = min(nodes, node + reach + 1);
        if (first < end) rows[row] = (Span){min(rows[row].first, first), max(rows[row].end, end)};
    }
}

void lay_band(const Segments *chain, int nodes, int residues, Span *rows) {
    for (int row = 0; row < residues; row++) rows[row] = (Span){nodes, 0};
    for (int s = 0; s < chain->count; s++) {
        /* Each segment's diagonal is followed as far as its neighbours, and a little into them. */
        const Segment *own = &chain->items[s];
        int first = 0, end = residues;
        if (s > 0) first = min(own->residue, own[-1].residue + own[-1].length) - HALF_WIDTH;
        if (s + 1 < chain->count)
            end = max(own->residue + own->length, own[1].residue) + HALF_WIDTH;
        cover(*own, max(0, first), min(residues, end), nodes, rows);
    }
}
