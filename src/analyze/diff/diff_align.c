#include "analyze/diff/diff_align.h"

#include "analyze/diff/same_wiring.h"

/* The table for a longest common subsequence has a cell for each pair. */
enum { CELL_LIMIT = 1 << 24 };

static bool is_match(const struct compared_pair *pair)
{
    return pair->sides[BEFORE] && pair->sides[AFTER];
}

static pair_vector pair_up(const struct compared_instruction *before, size_t rows,
                           const struct compared_instruction *after, size_t columns)
{
    pair_vector pairs = {0};
    size_t width = columns + 1;
    /* Without a table, only what lines up from the start is matched. */
    bool fits = (rows + 1) * width <= CELL_LIMIT;
    AUTO_FREE uint16_t *common = memory_zeroed(fits ? (rows + 1) * width : 1, sizeof *common);
    for (size_t i = rows; fits && i--;)
        for (size_t j = columns; j--;)
            common[i * width + j] = before[i].key == after[j].key
                                        ? (uint16_t)(common[(i + 1) * width + j + 1] + 1)
                                        : MAX(common[(i + 1) * width + j], common[i * width + j + 1]);
    for (size_t i = 0, j = 0; i < rows || j < columns;) {
        bool matches = i < rows && j < columns && before[i].key == after[j].key;
        /* Any two copies look alike, so they match only beside others that do. */
        if (matches && before[i].is_copy && pairs.count && !is_match(vector_last(&pairs)) &&
            !(i + 1 < rows && j + 1 < columns && before[i + 1].key == after[j + 1].key)) {
            vector_push(&pairs, {.sides = {&before[i++], NULL}});
            vector_push(&pairs, {.sides = {NULL, &after[j++]}});
            continue;
        }
        bool takes_before = matches || j == columns ||
                            (i < rows && (!fits || common[(i + 1) * width + j] >= common[i * width + j + 1]));
        vector_push(&pairs,
                    {.sides = {takes_before ? &before[i++] : NULL, matches || !takes_before ? &after[j++] : NULL}});
    }
    return pairs;
}

static bool only_copies_differ(const pair_vector *pairs)
{
    vector_each (pair, pairs)
        if (!is_match(pair) && !pair->sides[pair->sides[BEFORE] ? BEFORE : AFTER]->is_copy)
            return false;
    return true;
}

static const struct listed_instruction *listed_of(const struct compared_instruction *compared)
{
    return compared ? compared->listed : NULL;
}

void diff_align(struct arena *arena, const struct profile *const profiles[SIDE_COUNT], struct diff_region *region)
{
    const struct isa *isa = profiles[AFTER]->isa;
    AUTO(key_maker_free) struct key_maker maker = {.arena = arena, .semantics = isa ? semantics_find(isa) : NULL};
    for (int side = 0; side < SIDE_COUNT; side++)
        key_maker_learn_names(&maker, side, profiles[side], &region->sides[side]);
    const struct diff_subject *old = &region->sides[BEFORE], *new = &region->sides[AFTER];
    AUTO_FREE struct compared_instruction *before = instruction_keys_make(&maker, old);
    AUTO_FREE struct compared_instruction *after = instruction_keys_make(&maker, new);
    AUTO(vector_free) pair_vector pairs = pair_up(before, old->instructions.count, after, new->instructions.count);
    bool has_both = old->instructions.count > 0 && new->instructions.count > 0;
    bool looks_same = has_both && only_copies_differ(&pairs);
    size_t rewired = looks_same ? wiring_find_difference(&pairs, &maker, region->sides) : SIZE_MAX;
    region->is_same = looks_same && rewired == SIZE_MAX;
    for (size_t i = 0; i < pairs.count; i++) {
        struct aligned_row row = {
            .instructions = {listed_of(pairs.items[i].sides[BEFORE]), listed_of(pairs.items[i].sides[AFTER])}};
        if (i == rewired) {
            vector_push(&region->changes, {.kind = CHANGE_OPERANDS,
                                           .text = "the marked instruction takes other values, or branches elsewhere"});
            vector_push(&region->rows, {.instructions = {TAKE(row.instructions[BEFORE]), NULL}});
        }
        vector_push(&region->rows, row);
    }
}
