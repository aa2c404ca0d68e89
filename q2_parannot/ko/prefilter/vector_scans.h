/* The inner loops, written once. Each vector_*.c defines these and then includes this file:
 *
 *   Vector, Table           LANES signed bytes; a node's scores, ready for look-up
 *   TARGET                  any function attribute that its instructions need
 *   splat, load_table, look_up, add_saturating, maximum, lanes_above
 *
 * Running scores are offset by INT8_MIN, so that saturation restarts a run that falls below
 * zero. Cutoffs are from 1 to 255.
 */

TARGET static uint32_t scan_group(const Group *group, int first, int end, const Node *nodes,
                                  int cutoff) {
    Vector run = splat(INT8_MIN), best = run;
#pragma GCC unroll 4
    for (int column = first; column < end; column++) {
        run = add_saturating(run, look_up(load_table(*nodes++), group->columns[column]));
        best = maximum(best, run);
    }
    return lanes_above(best, (int8_t)(INT8_MIN + cutoff - 1));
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
