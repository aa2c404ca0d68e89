/* Looking reads' seeds up. The table is far bigger than any cache, so each step is taken for many
 * seeds in turn, and fetches what the next step will read. */
#include "screen.h"

const uint8_t CODE_PLUS_ONE[256] = {
    ['A'] = 1, ['C'] = 2, ['G'] = 3, ['T'] = 4, ['N'] = UNKNOWN_BASE + 1};

enum { SEEDS_AT_ONCE = 128, MOST_DIAGONALS = 64 };

typedef struct {
    uint64_t forward, reverse; /* its bases, and their reverse complement */
    uint64_t hash;             /* of its minimizer */
    int64_t entry, end;        /* those of the table that have that hash; at first, a guess */
    size_t read;
    int offset;
} Seed;

/* Those that one read has been aligned on: twice the base where it would start, plus its strand. */
typedef struct {
    int count;
    int64_t items[MOST_DIAGONALS];
} Diagonals;

static uint64_t minimizer_hash(uint64_t forward, uint64_t reverse) {
    uint64_t lowest = UINT64_MAX;
    for (int k = 0; k <= SEED - K; k++) {
        uint64_t rank = rank_of(first_bases(forward >> 2 * k, K),
                                first_bases(reverse >> 2 * (SEED - K - k), K));
        lowest = rank < lowest ? rank : lowest;
    }
    return hash_of(lowest);
}

/* Lists the seeds that have no N, or returns -1 if the read has a letter that is no base. */
static int list_seeds(Read read, int interval, size_t number, Seed *seeds) {
    uint64_t forward = 0, reverse = 0;
    int count = 0, clean_from = 0;
    for (int offset = 0, i = 0; i < (int)read.length; offset += interval) {
        for (; i < offset + SEED && i < (int)read.length; i++) {
            uint64_t code = CODE_PLUS_ONE[read.bases[i]] - UINT64_C(1);
            if (code > UNKNOWN_BASE) return -1;
            if (code == UNKNOWN_BASE) clean_from = i + 1;
            forward = forward >> 2 | code << 2 * (SEED - 1);
            forward = first_bases(forward, SEED), reverse = reverse << 2 | (~code & 3);
        }
        if (i == offset + SEED && clean_from <= offset)
            seeds[count++] = (Seed){forward, first_bases(reverse, SEED), .read = number, offset};
    }
    return count;
}

/* Tags are spread evenly over a bucket, so one's value says roughly where it is. */
static void guess_entry(const Table *table, Seed *seed) {
    const int64_t *bucket = table->first_entry + (seed->hash >> TAG_BITS);
    seed->entry = bucket[0] + ((bucket[1] - bucket[0]) * (uint16_t)seed->hash >> TAG_BITS);
    __builtin_prefetch(table->tags + seed->entry);
}

static void find_entries(const Table *table, Seed *seed) {
    const int64_t *bucket = table->first_entry + (seed->hash >> TAG_BITS);
    int64_t entry = seed->entry, first = bucket[0], end = bucket[1];
    int tag = (uint16_t)seed->hash;
    if (entry < end) entry += (tag - table->tags[entry]) * (end - first) / (1 << TAG_BITS);
    entry = entry < first ? first : entry > end ? end : entry;
    while (entry > first && table->tags[entry - 1] >= tag) entry--;
    while (entry < end && table->tags[entry] < tag) entry++;
    for (seed->entry = entry; entry < end && table->tags[entry] == tag;) entry++;
    seed->end = entry;
    if (seed->entry < seed->end) __builtin_prefetch(table->places + seed->entry);
}

static bool has_break(const Table *table, int64_t first, int64_t last) {
    size_t low = 0, high = table->break_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (table->breaks[middle] < first)
            low = middle + 1;
        else
            high = middle;
    }
    return low < table->break_count && table->breaks[low] <= last;
}

/* Whether the read may align near where it would `start` without gaps. */
static bool may_align_at(const Table *table, const Rules *rules, Read read, int64_t start,
                         bool reversed, Diagonals *seen) {
    for (int d = 0; d < seen->count; d++)
        if (seen->items[d] == 2 * start + reversed) return false;
    if (seen->count == MOST_DIAGONALS || rules->budget[read.length] == UINT8_MAX) return true;
    seen->items[seen->count++] = 2 * start + reversed;

    int64_t first = start - rules->padding;
    int width = ((int)read.length + 2 * rules->padding + 15) / 16 * 16; /* whole vectors */
    if (has_break(table, first, first + width)) return true; /* the aligner sees Ns there */
    uint8_t window[WIDEST_WINDOW];
    for (int j = 0; j < width; j += 16) {
        uint64_t bases = bases_at(table->reference, (first + j) >> 2) >> 2 * (first & 3);
        for (int k = j; k < j + 16; k++, bases >>= 2)
            window[reversed ? width - 1 - k : k] = (reversed ? ~bases : bases) & 3;
    }
    return fits_budget(rules, read, window, width);
}

static bool seed_may_align(const Table *table, const Rules *rules, Read read, const Seed *seed,
                           Diagonals *seen) {
    if (seed->end - seed->entry >= MOST_PLACES) return true;
    for (int64_t entry = seed->entry; entry < seed->end; entry++) {
        /* The seed starts in its minimizer's byte, or in the one before. */
        int64_t byte = (int64_t)table->places[entry] - 1;
        uint64_t around = bases_at(table->reference, byte);
        for (int shift = 4 - (SEED - K); shift < 8; shift++) {
            uint64_t bases = first_bases(around >> 2 * shift, SEED);
            int64_t at = 4 * byte + shift, after = (int64_t)read.length - SEED - seed->offset;
            if (bases == seed->forward &&
                may_align_at(table, rules, read, at - seed->offset, false, seen))
                return true;
            if (bases == seed->reverse && may_align_at(table, rules, read, at - after, true, seen))
                return true;
        }
    }
    return false;
}

static void look_up(const Table *table, const Rules *rules, const Read *reads, Seed *seeds,
                    int count, bool *may_align) {
    for (int s = 0; s < count; s++) {
        seeds[s].hash = minimizer_hash(seeds[s].forward, seeds[s].reverse);
        __builtin_prefetch(table->first_entry + (seeds[s].hash >> TAG_BITS));
    }
    for (int s = 0; s < count; s++) guess_entry(table, &seeds[s]);
    int found = 0;
    for (int s = 0; s < count; s++) {
        find_entries(table, &seeds[s]);
        if (seeds[s].entry < seeds[s].end) seeds[found++] = seeds[s];
    }
    for (int s = 0; s < found; s++)
        __builtin_prefetch(
            (void *)((uintptr_t)table->reference.bytes + table->places[seeds[s].entry]));
    Diagonals seen;
    for (int s = 0; s < found; s++) {
        size_t read = seeds[s].read;
        if (!s || read != seeds[s - 1].read) seen.count = 0;
        may_align[read] =
            may_align[read] || seed_may_align(table, rules, reads[read], &seeds[s], &seen);
    }
}

void screen_reads(const Table *table, const Rules *rules, const Read *reads, size_t count,
                  bool *may_align) {
    Seed seeds[SEEDS_AT_ONCE + LONGEST_READ];
    int waiting = 0;
    for (size_t r = 0; r < count; r++) {
        int interval = reads[r].length <= LONGEST_READ ? rules->interval[reads[r].length] : 0;
        int listed = interval ? list_seeds(reads[r], interval, r, seeds + waiting) : -1;
        if (!(may_align[r] = listed < 0)) waiting += listed;
        if (waiting >= SEEDS_AT_ONCE || r == count - 1) {
            look_up(table, rules, reads, seeds, waiting, may_align);
            waiting = 0;
        }
    }
}
