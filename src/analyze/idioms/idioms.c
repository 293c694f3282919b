#include "analyze/idioms/idioms.h"

#include "base/text.h"

enum need { NEEDS_NOTHING, NEEDS_OPERATIONS, NEEDS_VALUES, NEEDS_HOTSPOT };

/* In order: a finder may go by the notes of those before it. */
static const struct {
    void (*find)(struct insight *insight);
    enum need need;
} finders[] = {
    {find_targets, NEEDS_NOTHING},     {find_comments, NEEDS_NOTHING},     {find_costly_instructions, NEEDS_OPERATIONS},
    {find_symbols, NEEDS_OPERATIONS},  {find_method_entry, NEEDS_HOTSPOT}, {find_polls, NEEDS_HOTSPOT},
    {find_gc_barriers, NEEDS_HOTSPOT}, {find_allocations, NEEDS_HOTSPOT},  {find_monitors, NEEDS_HOTSPOT},
    {find_slow_paths, NEEDS_HOTSPOT},  {find_type_checks, NEEDS_HOTSPOT},  {find_heap_accesses, NEEDS_HOTSPOT},
    {find_frames, NEEDS_VALUES},       {find_spills, NEEDS_VALUES},
};

void idioms_find(struct insight *insight)
{
    const char *source = insight->study->code->source;
    enum need met = insight->semantics ? NEEDS_OPERATIONS : NEEDS_NOTHING;
    if (insight->has_values)
        met = text_equal(source, "c2") || text_equal(source, "c1") ? NEEDS_HOTSPOT : NEEDS_VALUES;
    for (size_t i = 0; i < COUNT_OF(finders); i++)
        if (finders[i].need <= met)
            finders[i].find(insight);
}
