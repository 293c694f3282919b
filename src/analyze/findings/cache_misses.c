/* Accesses that wait for memory, because each goes to another cache line of more data than the caches hold. */
#include "analyze/findings/cache_misses.h"

#include "analyze/findings/data_names.h"
#include "analyze/findings/rules.h"
#include "analyze/findings/surroundings.h"
#include "base/text.h"

#include <math.h>

/* Accesses that have less than half of their loop's time must cost this many times an average instruction. */
#define PILE_UP 3

/* Wide steps use few of a cache's sets and many pages, so they miss once they span this many first caches. */
enum { STRIDED_SPAN = 4 };
/* A loop strides if it uses no more than one part in this many of the bytes that it passes. */
enum { SPARSENESS = 4 };

/* A later one explains more than an earlier one. */
enum pattern { PATTERN_NONE, PATTERN_SCATTERED, PATTERN_STRIDED, PATTERN_COLUMNS, PATTERN_CHAINED };

struct group {
    struct finding_search *search;
    const struct code_analysis *analysis;
    struct cache_sizes caches;
    uint32_t loop, first, end; /* It has the instructions of this loop that lie between these indexes. */
};

#define each_in_group(index, group)                                                                                    \
    for (uint32_t index = (group)->first; (index) < (group)->end; (index)++)                                           \
        if (is_in_loop((group)->analysis, index, (group)->loop))

static const struct observed *access_at(const struct code_analysis *analysis, uint32_t index)
{
    const struct instruction_facts *facts = &analysis->facts[index];
    bool is_plain = operation_accesses_memory(&analysis->operations[index]) && !(facts->kinds & JVM_MACHINERY) &&
                    !operands_of(analysis, index)->is_on_stack && !analysis_instruction(analysis, index)->repeats;
    return is_plain && facts->observed && !isnan(facts->observed->new_lines) ? facts->observed : NULL;
}

struct stride_use {
    uint64_t bytes;  /* The accesses with this stride move so many in a turn. */
    uint32_t copies; /* So many of them are unrolled copies of one. */
};

static struct stride_use use_of_stride(const struct group *group, uint32_t index)
{
    const struct code_analysis *analysis = group->analysis;
    const struct memory_operand *own = &analysis->operations[index].memory;
    struct stride_use use = {0};
    for (uint32_t i = 0; i < analysis->count; i++) {
        const struct observed *other = is_in_loop(analysis, i, group->loop) ? access_at(analysis, i) : NULL;
        const struct memory_operand *memory = &analysis->operations[i].memory;
        if (!other || other->stride != analysis->facts[index].observed->stride)
            continue;
        use.bytes += memory->size;
        use.copies += memory->size == own->size && memory->writes == own->writes &&
                      (memory->index == NO_REGISTER) == (own->index == NO_REGISTER) &&
                      !((analysis->facts[i].kinds ^ analysis->facts[index].kinds) & NOTE_BIT(NOTE_ARRAY_LENGTH)) &&
                      analysis->operations[i].opcode == analysis->operations[index].opcode;
    }
    return use;
}

/* The loop takes one row after another from an array, and the same element from each. */
static bool walks_down_column(const struct group *group, uint32_t index)
{
    const struct code_analysis *analysis = group->analysis;
    struct address address = address_of(analysis, index);
    uint32_t row = made_by(analysis, address.object, VERB_COPY);
    const struct observed *rows =
        row != NO_INDEX && is_in_loop(analysis, row, group->loop) ? access_at(analysis, row) : NULL;
    return rows && rows->stride && (uint64_t)llabs(rows->stride) <= 2 * group->caches.line && address.index.id &&
           address.index.id != VALUE_CONSTANT && is_invariant(analysis, address.index, group->loop);
}

static enum pattern pattern_of(const struct group *group, uint32_t index)
{
    const struct observed *observed = access_at(group->analysis, index);
    if (!observed || observed->new_lines < MOSTLY || observed->shared_line_count ||
        observed->footprint <= STRIDED_SPAN * group->caches.levels[0])
        return PATTERN_NONE;
    if (walks_down_column(group, index))
        return PATTERN_COLUMNS;
    if (!observed->has_stride && observed->far_lines < MOSTLY)
        return PATTERN_NONE;
    /* A walk affords few steps of a chain, so it finds too small a footprint more often than for other accesses. */
    if (!observed->has_stride && observed->chained >= MOSTLY)
        return observed->footprint > group->caches.levels[1] / 2 ? PATTERN_CHAINED : PATTERN_NONE;
    if (!observed->has_stride)
        return observed->footprint > group->caches.levels[1] ? PATTERN_SCATTERED : PATTERN_NONE;
    struct stride_use use = use_of_stride(group, index);
    uint64_t stride = (uint64_t)llabs(observed->stride);
    return stride >= SPARSENESS * use.bytes && stride / MAX(use.copies, 1) >= group->caches.line ? PATTERN_STRIDED
                                                                                                 : PATTERN_NONE;
}

/* The first access to an object takes its miss, and may be another than the one that shows the pattern. */
static uint32_t access_that_explains(const struct group *group, uint32_t index)
{
    const struct code_analysis *analysis = group->analysis;
    uint32_t best = index;
    struct value object = address_of(analysis, index).object;
    for (uint32_t i = 0; i < analysis->count; i++)
        if (is_in_loop(analysis, i, group->loop) && access_at(analysis, i) &&
            values_equal(address_of(analysis, i).object, object) && pattern_of(group, i) >= PATTERN_COLUMNS &&
            pattern_of(group, i) > pattern_of(group, best))
            best = i;
    return best;
}

static bool waits_for_memory(const struct group *group, uint32_t index)
{
    const struct observed *observed = access_at(group->analysis, index);
    return observed && observed->new_lines >= MOSTLY &&
           search_unclaimed_share(group->search, group->analysis, index) > 0 &&
           pattern_of(group, access_that_explains(group, index));
}

static void tell_caches(const struct group *group, struct finding *finding, uint64_t footprint)
{
    const uint64_t *levels = group->caches.levels;
    const char *whose = group->search->report->profile->properties.caches.levels[0] ? "This processor's" : "A typical";
    const char *third =
        levels[2] ? arena_format(group->search->arena, ", and its third %s", text_size(levels[2]).text) : "";
    bool fits_second = footprint <= levels[1];
    finding_tell(group->search, finding, "The accesses span at least %s. %s %s cache holds %s%s.",
                 text_size(footprint).text, whose, fits_second ? "first" : "second",
                 text_size(levels[!fits_second]).text, fits_second ? "" : third);
}

static void describe(const struct group *group, struct finding *finding, uint32_t index)
{
    struct finding_search *search = group->search;
    const struct observed *observed = group->analysis->facts[index].observed;
    const char *name = data_name(search->arena, group->analysis, index);
    const char *what = name ? arena_format(search->arena, "access to %s", name) : "access";
    switch (pattern_of(group, index)) {
    case PATTERN_CHAINED:
        *finding = (struct finding){.kind = FINDING_POINTER_CHASING, .summary = "Pointer chasing"};
        finding_tell(
            search, finding,
            "Each %s goes to a new cache line whose address comes from the load before, so the misses cannot overlap.",
            what);
        finding->advice = POINTER_CHASING_ADVICE;
        break;
    case PATTERN_COLUMNS:
        *finding = (struct finding){.kind = FINDING_STRIDED_ACCESS, .summary = "Walk down the columns of an array"};
        finding_tell(search, finding, "Each %s takes one element from another row, and so from a new cache line.",
                     what);
        finding->advice = "swap the loops so that the inner one runs along a row, or transpose the data.";
        break;
    case PATTERN_STRIDED:
        *finding = (struct finding){.kind = FINDING_STRIDED_ACCESS, .summary = "Strided access"};
        finding_tell(search, finding,
                     "Each %s is %s bytes from the one before, so it loads a cache line to use %u bytes of it.", what,
                     text_count((uint64_t)llabs(observed->stride) / MAX(use_of_stride(group, index).copies, 1)).text,
                     group->analysis->operations[index].memory.size);
        finding->advice = "swap the loops so that the inner one moves through memory in order, or keep the values that "
                          "it needs together in an array of their own.";
        break;
    default:
        *finding = (struct finding){.kind = FINDING_SCATTERED_ACCESS, .summary = "Scattered access"};
        finding_tell(search, finding, "The %s goes to a distant cache line %.0f%% of the time, at no regular step.",
                     what, 100 * observed->far_lines);
        finding->advice = SCATTERED_ACCESS_ADVICE;
    }
    finding->certainty = observed->footprint > group->caches.levels[1] ? CERTAINTY_SHOWN : CERTAINTY_LIKELY;
    tell_caches(group, finding, observed->footprint);
}

/* New objects lie one after another, which is the allocator's doing and no pattern of the program's. */
static bool allocates(const struct group *group)
{
    each_in_group(i, group) if (group->analysis->facts[i].kinds & NOTE_BIT(NOTE_ALLOCATION) &&
                                executions_of(group->analysis, i) > 0) return true;
    return false;
}

static void judge_group(const struct group *group)
{
    const struct code_analysis *analysis = group->analysis;
    AUTO(vector_free) VECTOR(uint32_t) waiting = {0};
    struct time_and_runs sums = {0};
    each_in_group(i, group)
    {
        if (!waits_for_memory(group, i) || (!analysis->operations[i].memory.reads && allocates(group)))
            continue;
        vector_push(&waiting, i);
        sums.share += search_unclaimed_share(group->search, analysis, i);
        sums.executions += executions_of(analysis, i);
    }
    if (!waiting.count)
        return;
    struct time_and_runs around = loop_time_and_runs(group->search, analysis, group->loop);
    if (sums.share < MOSTLY * around.share && sums.share / sums.executions < PILE_UP * around.share / around.executions)
        return;
    uint32_t hottest = hottest_of_hottest_line(group->search, analysis, waiting.items, waiting.count);
    struct finding *finding = finding_add(group->search, FINDING_SCATTERED_ACCESS, CERTAINTY_LIKELY, NULL);
    describe(group, finding, access_that_explains(group, hottest));
    finding_locate_at(group->search, finding, analysis, hottest);
    finding_tell_library(group->search, finding);
    vector_each (index, &waiting) {
        finding_claim(group->search, finding, analysis, *index);
        finding_mark_at(finding, analysis, *index);
    }
}

void find_cache_misses(struct finding_search *search)
{
    vector_each (hot, &search->hot) {
        const struct code_analysis *analysis = *hot;
        struct group group = {.search = search, .analysis = analysis, .caches = caches_of(search->report->profile)};
        vector_each (sampled, &analysis->decoded->sampled) {
            if (!is_judged(analysis) || !access_at(analysis, sampled->instruction))
                continue;
            bool is_whole = is_short_loop(analysis_loop(analysis, sampled->instruction));
            group.loop = analysis_block(analysis, sampled->instruction)->loop;
            group.first = is_whole ? 0 : sampled->instruction;
            group.end = is_whole ? analysis->count : sampled->instruction + 1;
            if (waits_for_memory(&group, sampled->instruction))
                judge_group(&group);
        }
    }
}
