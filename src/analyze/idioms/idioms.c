#include "analyze/idioms/idioms.h"

#include "analyze/idioms/general/finders.h"
#include "analyze/idioms/hotspot/finders.h"

/* Each of these includes the ones before it. */
enum need { NEEDS_NOTHING, NEEDS_OPERATIONS, NEEDS_VALUES, NEEDS_HOTSPOT };

/* The finders run in this order, and each may rely on the notes of those before it. */
static const struct {
    void (*find)(struct code_analysis *analysis);
    enum need need;
} finders[] = {
    {.find = find_targets, .need = NEEDS_NOTHING},
    {.find = find_comments, .need = NEEDS_NOTHING},
    {.find = find_costly_instructions, .need = NEEDS_OPERATIONS},
    {.find = find_symbols, .need = NEEDS_OPERATIONS},
    {.find = find_method_entry, .need = NEEDS_HOTSPOT},
    {.find = find_polls, .need = NEEDS_HOTSPOT},
    {.find = find_gc_barriers, .need = NEEDS_HOTSPOT},
    {.find = find_allocations, .need = NEEDS_HOTSPOT},
    {.find = find_monitors, .need = NEEDS_HOTSPOT},
    {.find = find_slow_paths, .need = NEEDS_HOTSPOT},
    {.find = find_type_checks, .need = NEEDS_HOTSPOT},
    {.find = find_constants, .need = NEEDS_HOTSPOT},
    {.find = find_heap_accesses, .need = NEEDS_HOTSPOT},
    {.find = find_bounds_checks, .need = NEEDS_VALUES},
    {.find = find_v8_checks, .need = NEEDS_VALUES},
    {.find = find_first_touches, .need = NEEDS_VALUES},
    {.find = find_frames, .need = NEEDS_VALUES},
    {.find = find_spills, .need = NEEDS_VALUES},
};

void idioms_find(struct code_analysis *analysis)
{
    enum need met = analysis->semantics ? NEEDS_OPERATIONS : NEEDS_NOTHING;
    if (analysis->has_values)
        met = code_is_from_c1_or_c2(analysis->decoded->code) ? NEEDS_HOTSPOT : NEEDS_VALUES;
    for (size_t i = 0; i < COUNT_OF(finders); i++)
        if (finders[i].need <= met)
            finders[i].find(analysis);
}
