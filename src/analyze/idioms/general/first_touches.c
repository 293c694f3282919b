/* Finds the checks that are the first to read their object, and so take its cache miss in place of the program. */
#include "analyze/idioms/common/patterns.h"
#include "analyze/idioms/general/finders.h"

#define CHECKS                                                                                                         \
    (NOTE_BIT(NOTE_TYPE_CHECK) | NOTE_BIT(NOTE_RANGE_CHECK) | NOTE_BIT(NOTE_NULL_CHECK) | NOTE_BIT(NOTE_MONITOR) |     \
     NOTE_BIT(NOTE_INLINE_CACHE))

enum { EARLIER_LIMIT = 16 };

static bool accesses_object(const struct code_analysis *analysis, uint32_t index)
{
    const struct operation *operation = &analysis->operations[index];
    return operation_accesses_memory(operation) && !operation->memory.is_pc_relative &&
           !operands_of(analysis, index)->is_on_stack && !analysis->facts[index].accesses_class &&
           !(code_is_hotspots(analysis->decoded->code) && accesses_thread(analysis, index));
}

void find_first_touches(struct code_analysis *analysis)
{
    /* Each access links to the one before it of the same object. Both hold an index plus 1. */
    AUTO(map_free) struct map latest = {0};
    AUTO_FREE uint32_t *earlier = memory_zeroed(analysis->count, sizeof *earlier);
    struct block_range all = all_blocks(analysis);
    each_instruction_in (i, analysis, all) {
        struct value object = accesses_object(analysis, i) ? address_of(analysis, i).object : (struct value){0};
        if (object.id <= VALUE_CONSTANT)
            continue;
        earlier[i] = (uint32_t)map_get(&latest, object.id, 0);
        map_set(&latest, object.id, 0, i + 1);
        bool is_first = analysis->facts[i].kinds & CHECKS && analysis->operations[i].memory.reads;
        for (uint32_t number = earlier[i], count = 0; is_first && number && count < EARLIER_LIMIT;
             number = earlier[number - 1], count++)
            is_first =
                !flow_graph_dominates(&analysis->graph, analysis->facts[number - 1].block, analysis->facts[i].block);
        analysis->facts[i].is_first_touch = is_first;
    }
}
