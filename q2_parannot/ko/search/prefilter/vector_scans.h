/* The inner loops, written once. Each vector_*.c defines these and then includes this file:
 *
 *   Vector, Table           LANES signed bytes; a node's scores, ready for look-up
 *   TARGET                  any function attribute that its instructions need
 *   splat, load_table, look_up, add_saturating, maximum, lanes_above
 *
 * Running scores are offset by INT8_MIN, so that saturation restarts a run that falls below
 * zero. Cutoffs are from 1 to 255.
 */

/* Several at once, as each column of a window must wait for the one before. */
TARGET static uint64_t scan_windows(const Window windows[WINDOWS_AT_ONCE]) {
    Vector run[WINDOWS_AT_ONCE], best[WINDOWS_AT_ONCE];
    for (int w = 0; w < WINDOWS_AT_ONCE; w++) run[w] = best[w] = splat(INT8_MIN);
#pragma GCC unroll 2
    for (int column = 0; column < WINDOW; column++) {
#pragma GCC unroll 4
        for (int w = 0; w < WINDOWS_AT_ONCE; w++) {
            Table table = load_table(windows[w].nodes[column]);
            run[w] = add_saturating(run[w], look_up(table, windows[w].group->columns[column]));
            best[w] = maximum(best[w], run[w]);
        }
    }
    uint64_t lanes = 0;
    for (int w = 0; w < WINDOWS_AT_ONCE; w++) {
        int8_t limit = (int8_t)(INT8_MIN + windows[w].cutoff - 1);
        lanes |= (uint64_t)lanes_above(best[w], limit) << w * LANES;
    }
    return lanes;
}

TARGET static uint64_t scan_band(const uint8_t *codes, const Node *nodes, int count, int cutoff) {
    enum { VECTORS = BAND / LANES };
    Vector run[VECTORS], best[VECTORS];
    for (int v = 0; v < VECTORS; v++) run[v] = best[v] = splat(INT8_MIN);
    for (int node = 0; node < count; node++) {
        Table table = load_table(nodes[node]);
#pragma GCC unroll 4
        for (int v = 0; v < VECTORS; v++) {
            run[v] = add_saturating(run[v], look_up(table, codes + node + v * LANES));
            best[v] = maximum(best[v], run[v]);
        }
    }
    uint64_t lanes = 0;
    for (int v = 0; v < VECTORS; v++)
        lanes |= (uint64_t)lanes_above(best[v], (int8_t)(INT8_MIN + cutoff - 1)) << v * LANES;
    return lanes;
}
