#include "analyze/idioms/idioms.h"

#include "analyze/idioms/general/general_idioms.h"
#include "analyze/idioms/hotspot/hotspot_idioms.h"

enum need { NEEDS_NOTHING, NEEDS_OPERATIONS, NEEDS_VALUES, NEEDS_HOTSPOT };

/* They run in this order, and a finder may go by the notes of those before it. */
static const struct {
    void (*find)(struct code_analysis *analysis);
    enum need need;
} finders[] = {
    {find_targets, NEEDS_NOTHING},     {find_comments, NEEDS_NOTHING},     {find_costly_instructions, NEEDS_OPERATIONS},
    {find_symbols, NEEDS_OPERATIONS},  {find_method_entry, NEEDS_HOTSPOT}, {find_polls, NEEDS_HOTSPOT},
    {find_gc_barriers, NEEDS_HOTSPOT}, {find_allocations, NEEDS_HOTSPOT},  {find_monitors, NEEDS_HOTSPOT},
    {find_slow_paths, NEEDS_HOTSPOT},  {find_type_checks, NEEDS_HOTSPOT},  {find_heap_accesses, NEEDS_HOTSPOT},
    {find_frames, NEEDS_VALUES},       {find_spills, NEEDS_VALUES},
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
