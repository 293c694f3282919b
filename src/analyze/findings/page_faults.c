/* Page faults that take much of the time, with the user's code that touches the pages. */
#include "analyze/findings/inferred_callers.h"
#include "analyze/findings/kernel_entries.h"
#include "analyze/findings/overheads.h"
#include "analyze/findings/own_line.h"
#include "analyze/findings/rules.h"
#include "analyze/findings/stack_reader.h"
#include "base/text.h"

/* This is a part of the program's own work. */
#define SMALLEST_TOUCH_PART 0.2

enum { TOUCHES_TO_ENTRIES = 5 };

struct touch {
    struct code_place place;
    double share;
};

/*
 * A thread comes back from a fault to the instruction that made it, so interrupts that were held back land there.
 * Returns the hottest such instruction of the hottest line, with that line's share, if it stands out in the program's
 * own work.
 */
static struct touch find_hottest_touch(const struct finding_search *search)
{
    AUTO(causes_free) struct causes touches = {0};
    vector_each (hot, &search->hot) {
        const struct code_analysis *analysis = *hot;
        const struct code *code = analysis->decoded->code;
        if (!analysis->has_values || code->kind == KIND_KERNEL)
            continue;
        vector_each (sampled, &analysis->decoded->sampled) {
            uint32_t index = sampled->instruction, offset = analysis_offset(analysis, index);
            if (operation_accesses_memory(&analysis->operations[index]) &&
                !analysis->values.operands[index].is_on_stack)
                causes_add_line(
                    &touches,
                    (struct code_line){.code = code, .frame = analysis_cache_frame_at(search->cache, code, offset)},
                    (struct code_place){.code = code, .offset = offset},
                    report_share(search->report, sampled->samples, 0));
        }
    }
    causes_sort(&touches);
    const struct report *report = search->report;
    const struct line_share *top = touches.lines.items;
    if (!touches.lines.count ||
        top->share < SMALLEST_TOUCH_PART * report_share(report, report->time_kinds[TIME_WORK], 0))
        return (struct touch){0};
    return (struct touch){.place = top->place, .share = top->share};
}

static void place_at_touch(struct finding_search *search, struct causes *causes, struct touch touch)
{
    double share = causes_unplaced(causes);
    struct code_line line = own_line_find(search, touch.place);
    if (line_is_programs_own(search, line))
        causes_add_line(causes, line, touch.place, share);
    else if (text_matches("*memset*", touch.place.code->name))
        causes_infer(search, causes, TEXT_LIST("*memset*", "*Unsafe::setMemory0"), share, NULL);
    else if (text_matches_any(TEXT_LIST("*memcpy*", "*memmove*"), touch.place.code->name))
        causes_infer(search, causes, TEXT_LIST("*memcpy*", "*memmove*"), share, NULL);
    else
        causes_infer(search, causes, TEXT_LIST(touch.place.code->name), share, NULL);
}

/* Mapping and unmapping are the other half of the cost of fresh pages. */
static double take_mapping_calls(struct finding_search *search)
{
    double share = 0;
    vector_each (piece, &search->report->time_totals.overheads)
        if (overhead_is_in(search, piece, row_of_part(PART_SYSTEM_CALLS)) &&
            gives_pages_back(system_call_of(search, piece))) {
            share += piece_share(search, piece);
            overhead_take(search, piece);
        }
    return share;
}

static const char *fault_advice(enum runtime_family family)
{
    if (family == FAMILY_JVM)
        return "keep and reuse direct buffers and mappings. For the heap's own pages, give -Xms the value of -Xmx, "
               "with "
               "-XX:+AlwaysPreTouch or -XX:+UseTransparentHugePages.";
    return "keep the memory and reuse it, since a large block goes back to the kernel when it is freed. Or map it with "
           "MAP_POPULATE or huge pages.";
}

static void add_hidden_faults(struct finding_search *search)
{
    const struct report *report = search->report;
    struct touch touch = find_hottest_touch(search);
    AUTO(causes_free) struct causes entries = find_system_call_entries(search);
    AUTO(causes_free) struct causes causes = {.total = unseen_kernel_share(report)};
    struct finding *allocation = search_greatest(search, FINDING_ALLOCATION);
    bool is_of_heap = (allocation && search->family != FAMILY_NATIVE) || search_greatest(search, FINDING_GC) ||
                      search_greatest(search, FINDING_EXCEPTIONS);
    if (!touch.place.code || is_of_heap || !is_enough_of_a_sign(report, touch.share) ||
        touch.share < (double)TOUCHES_TO_ENTRIES * (entries_for_work(&entries) + entries_for_waiting(&entries)))
        return;
    /* A few large reads or writes leave no samples either, and the loop over their data would look the same. */
    const struct code_analysis *analysis = search_analysis(search, touch.place.code);
    if (!analysis->operations[disassembly_find(&analysis->decoded->instructions, touch.place.offset)].memory.writes ||
        program_has_call(report->profile, MOVES_DATA))
        return;
    place_at_touch(search, &causes, touch);
    causes_sort(&causes);
    struct finding *finding = causes_to_finding(search, &causes, FINDING_PAGE_FAULTS, CERTAINTY_LIKELY, "Page faults");
    tell_unseen_kernel(search, finding,
                       arena_format(search->arena, "hardly a sample is at a system call, and %s are at one store",
                                    text_share(touch.share, 1).text));
    causes_tell_lines(search, finding, &causes);
    finding->advice = fault_advice(search->family);
    /* The samples around that access are the faults' too, and say nothing of caches or branches. */
    for (uint32_t i = 0; i < analysis->count; i++)
        search_withhold(search, touch.place.code, i);
}

void find_page_faults(struct finding_search *search)
{
    const struct report *report = search->report;
    if (unseen_kernel_share(report) >= SMALLEST_HIDDEN_SHARE) {
        add_hidden_faults(search);
        return;
    }
    double faults = overhead_share(search, row_of_part(PART_FAULTS)),
           pages = overhead_share(search, row_of_part(PART_PAGES));
    /* Reading and writing files takes pages too. */
    bool are_pages_for_faults = faults > overhead_share(search, row_of_part(PART_SYSTEM_CALLS));
    if (!search->has_cpu_time || faults + (are_pages_for_faults ? pages : 0) < SMALLEST_KERNEL_SHARE)
        return;
    AUTO(causes_free) struct causes causes = {0};
    vector_each (piece, &report->time_totals.overheads)
        if (overhead_is_in(search, piece, row_of_part(PART_FAULTS)) ||
            (are_pages_for_faults && overhead_is_in(search, piece, row_of_part(PART_PAGES)))) {
            causes_add_piece(search, &causes, piece, stack_reader_find_own(stack_reader_of_piece(search, piece)));
            overhead_take(search, piece);
        }
    struct touch touch = report->profile->calls.has_stacks ? (struct touch){0} : find_hottest_touch(search);
    if (touch.place.code) {
        place_at_touch(search, &causes, touch);
        causes.inferred = 0;
    }
    causes_sort(&causes);
    struct finding *finding = causes_to_finding(search, &causes, FINDING_PAGE_FAULTS, CERTAINTY_SHOWN, "Page faults");
    double mapping = take_mapping_calls(search);
    finding->share = MIN(finding->share + mapping, 1);
    finding_tell(search, finding, "The kernel spends %s of the time on pages that are touched for the first time.",
                 text_share(causes.total, 1).text);
    if (mapping >= SMALLEST_FINDING_SHARE)
        finding_tell(search, finding, "Mapping and unmapping them takes another %s.", text_share(mapping, 1).text);
    if (touch.place.code && finding->line.frame)
        finding_tell(search, finding, "The line is that of the hottest access to memory; -g would show it.");
    else
        causes_tell_lines(search, finding, &causes);
    finding->advice = fault_advice(search->family);
}
