/* Page faults and system calls that take much of the time, with the user's code that causes them. */
#include "analyze/code/function_purposes.h"
#include "analyze/findings/inferred_callers.h"
#include "analyze/findings/kernel_entries.h"
#include "analyze/findings/overheads.h"
#include "analyze/findings/own_line.h"
#include "analyze/findings/rules.h"
#include "analyze/findings/stack_reader.h"
#include "base/text.h"

#define SMALLEST_SHARE 0.15
/* A kernel that cannot be sampled must have more, since its time is not all for one cause. */
#define SMALLEST_HIDDEN_SHARE 0.3
/* These are parts of the samples in user code. */
#define SMALLEST_ENTRY_PART 0.02
#define SMALLEST_TOUCH_PART 0.2

/* A program that is nearly always in a kernel which cannot be sampled has few samples, and those have to do. */
enum { FEWEST_SIGNS = 8, TOUCHES_TO_ENTRIES = 5 };

#define MOVES_DATA                                                                                                     \
    TEXT_LIST("read", "write", "pread*", "pwrite*", "readv", "writev", "fread", "fwrite", "send*", "recv*",            \
              "java.io.*::read*", "java.io.*::write*", "sun.nio.*::*read*", "sun.nio.*::*write*")

static bool is_enough_of_a_sign(const struct report *report, double share)
{
    const struct profile_event *event = report->profile->events.items;
    return event->flags & EVENT_IS_TIME && !report->profile->selection.waits &&
           share * (double)event->total.samples >= FEWEST_SIGNS;
}

/* The timer sampler leaves none of the kernel's time out, but puts it on the instruction that entered the kernel. */
static double unseen_kernel_share(const struct report *report)
{
    const struct profile *profile = report->profile;
    const struct profile_event *event = profile->events.items;
    bool is_whole = profile->cpu_time.total && event->total.samples == event->unfiltered.samples;
    return profile->properties.method == SAMPLED_BY_TIMER && is_whole
               ? MIN((double)profile->cpu_time.kernel / (double)profile->cpu_time.total, 1)
               : hidden_kernel_share(report);
}

static void tell_hidden(struct finding_search *search, struct finding *finding, const char *sign)
{
    finding_tell(search, finding, "The kernel has %s of the CPU time and cannot be sampled, but %s.",
                 text_share(unseen_kernel_share(search->report), 1).text, sign);
}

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
                    (struct code_line){.code = code,
                                       .frame = code_frames_at(analysis_cache_frames(search->cache, code), offset)},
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
    struct code_line line = own_line_find(search->cache, search->hot.items, search->hot.count, touch.place);
    if (line_is_programs_own(line))
        causes_add_line(causes, line, touch.place, share);
    else if (text_matches("*memset*", touch.place.code->name))
        causes_infer(search, causes, TEXT_LIST("*memset*", "*Unsafe::setMemory0"), share, NULL);
    else if (text_matches_any(TEXT_LIST("*memcpy*", "*memmove*"), touch.place.code->name))
        causes_infer(search, causes, TEXT_LIST("*memcpy*", "*memmove*"), share, NULL);
    else
        causes_infer(search, causes, TEXT_LIST(touch.place.code->name), share, NULL);
}

/* Returns "write" for "__GI___libc_write". */
static const char *plain_name(const char *function)
{
    static const char *const prefixes[] = {"__GI_",     "__libc_", "__x64_sys_", "__arm64_sys_",
                                           "__do_sys_", "ksys_",   "__",         "_"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        function += text_starts_with(function, prefixes[i]) ? strlen(prefixes[i]) : 0;
    return function;
}

/* The kernel's function for a call may leave no frame, and then the function that made the call has to name it. */
static const char *system_call_of(struct finding_search *search, const struct time_piece *piece)
{
    struct stack_reader reader = stack_reader_of_piece(search->cache, piece);
    const char *name = NULL;
    for (struct code_line line; stack_reader_next(&reader, &line);) {
        if (line.code->kind != KIND_KERNEL) {
            name = name ? name : line.code->name;
            break;
        }
        if (text_matches_any(TEXT_LIST("__x64_sys_*", "__arm64_sys_*", "__do_sys_*", "ksys_*", "*futex*"),
                             line.code->name))
            name = line.code->name;
    }
    return name ? arena_intern(&search->report->profile->store->arena, plain_name(name)) : NULL;
}

/* V8 and Go collect and compile on threads that have no names of their own. */
static bool is_for_runtime(struct finding_search *search, const struct time_piece *piece)
{
    struct stack_reader reader = stack_reader_of_piece(search->cache, piece);
    for (struct code_line line; stack_reader_next(&reader, &line) && !line_is_programs_own(line);) {
        enum time_part part = line.code->kind == KIND_NATIVE ? function_purpose_of(line.code).time.part : PART_NONE;
        if (part == PART_COLLECTOR || part == PART_COMPILER || part == PART_AGENTS || part == PART_CLASS_LOADING)
            return true;
    }
    return false;
}

static bool gives_pages_back(const char *call)
{
    return call && text_matches_any(TEXT_LIST("*munmap", "*mmap*", "*brk", "*madvise", "*mremap"), call);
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

static double entries_for_work(const struct causes *entries)
{
    double share = 0;
    vector_each (entry, &entries->names)
        share += is_for_waiting(entry->name) || gives_pages_back(entry->name) ? 0 : entry->share;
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
    bool is_of_heap = (allocation && runtime_family_of(report->profile) != FAMILY_NATIVE) ||
                      search_greatest(search, FINDING_GC) || search_greatest(search, FINDING_EXCEPTIONS);
    if (!touch.place.code || is_of_heap || !is_enough_of_a_sign(report, touch.share) ||
        touch.share < TOUCHES_TO_ENTRIES * (entries_for_work(&entries) + entries_for_waiting(&entries)))
        return;
    /* A few large reads or writes leave no samples either, and the loop over their data would look the same. */
    const struct code_analysis *analysis = search_analysis(search, touch.place.code);
    if (!analysis->operations[disassembly_find(&analysis->decoded->instructions, touch.place.offset)].memory.writes ||
        program_has_call(report->profile, MOVES_DATA))
        return;
    place_at_touch(search, &causes, touch);
    causes_sort(&causes);
    struct finding *finding = causes_to_finding(search, &causes, FINDING_PAGE_FAULTS, CERTAINTY_LIKELY, "Page faults");
    tell_hidden(search, finding,
                arena_format(search->arena, "hardly a sample is at a system call, and %s are at one store",
                             text_share(touch.share, 1).text));
    causes_tell_lines(search, finding, &causes);
    finding->advice = fault_advice(runtime_family_of(report->profile));
    /* The samples around that access are the faults' too, and say nothing of caches or branches. */
    for (uint32_t i = 0; i < analysis->count; i++)
        map_set(&search->claimed, touch.place.code->number, i, 1);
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
    if (!search->has_cpu_time || faults + (are_pages_for_faults ? pages : 0) < SMALLEST_SHARE)
        return;
    AUTO(causes_free) struct causes causes = {0};
    vector_each (piece, &report->time_totals.overheads)
        if (overhead_is_in(search, piece, row_of_part(PART_FAULTS)) ||
            (are_pages_for_faults && overhead_is_in(search, piece, row_of_part(PART_PAGES)))) {
            causes_add_piece(search, &causes, piece,
                             stack_reader_find_own(stack_reader_of_piece(search->cache, piece)));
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
    finding->advice = fault_advice(runtime_family_of(report->profile));
}

/* Java reaches the C library through a pointer, so there the search for callers starts at the JDK's native methods. */
static void infer_system_callers(struct finding_search *search, struct causes *causes, const struct causes *entries)
{
    const struct profile *profile = search->report->profile;
    AUTO(causes_free) struct causes starts = {0};
    double unplaced = causes_unplaced(causes);
    vector_each (code, &profile->codes)
        if ((*code)->flags & CODE_NATIVE_WRAPPER &&
            text_matches_any(TEXT_LIST("java.io.*", "java.net.*", "sun.nio.*", "sun.management.*"), (*code)->name)) {
            causes_add_name(&starts, (*code)->name, (double)code_first_tally(*code).weight);
            starts.total += (double)code_first_tally(*code).weight;
        }
    const struct causes *callees = starts.total > 0 ? &starts : entries;
    vector_each (callee, &callees->names) {
        double part = callee->share / callees->total;
        if (part >= SMALLEST_ENTRY_PART * 2 && !is_for_waiting(callee->name))
            causes_infer(search, causes, TEXT_LIST(callee->name, plain_name(callee->name)), unplaced * part, NULL);
    }
    if (!callees->names.count)
        causes_infer(search, causes, MOVES_DATA, unplaced, NULL);
    /* The streams of C and C++ write through a pointer too. */
    if (!causes->lines.count && entries->names.count && text_equal(plain_name(entries->names.items->name), "write"))
        causes_infer(search, causes, TEXT_LIST("fflush", "std::*ostream*::flush*", "std::endl*"), unplaced, NULL);
}

static const char *system_call_advice(enum runtime_family family, const char *call)
{
    if (text_matches_any(TEXT_LIST("*read*", "*write*", "*send*", "*recv*"), call))
        return family == FAMILY_JVM
                   ? "move more bytes with each call: wrap the stream in a buffered one, and flush less often."
                   : "move more bytes with each call: gather them in a buffer, and flush less often.";
    if (text_matches_any(TEXT_LIST("*stat*", "*open*", "*close*", "*access*"), call))
        return "keep the file open, or remember the answer, in place of asking each time.";
    return "make the call less often: move it out of the loop, remember its answer, or do more with each.";
}

static void add_system_calls(struct finding_search *search, struct causes *causes, const struct causes *entries)
{
    const struct report *report = search->report;
    bool is_hidden = hidden_kernel_share(report) >= SMALLEST_HIDDEN_SHARE;
    bool is_mostly_nameless =
        overhead_share(search, row_of_part(PART_SYSTEM_CALLS)) + entries->total < causes->total / 3;
    double unnamed = causes->names.count ? 0 : causes->total;
    vector_each (entry, &entries->names)
        if (unnamed > 0 && !is_for_waiting(entry->name))
            causes_add_name(causes, arena_intern(&report->profile->store->arena, plain_name(entry->name)),
                            unnamed * entry->share / entries->total);
    if (!report->profile->calls.has_stacks)
        infer_system_callers(search, causes, entries);
    causes_sort(causes);
    struct finding *finding =
        causes_to_finding(search, causes, FINDING_SYSTEM_CALLS,
                          is_hidden || is_mostly_nameless ? CERTAINTY_LIKELY : CERTAINTY_SHOWN, "System calls");
    const char *calls = causes_list_names(search, causes);
    if (is_hidden)
        tell_hidden(search, finding,
                    arena_format(search->arena, "%s of the samples are where system calls return%s%s",
                                 text_share(entries->total, 1).text, calls ? ": " : "", calls ? calls : ""));
    else
        finding_tell(search, finding, "They take %s of the time%s%s.", text_share(causes->total, 1).text,
                     calls ? ": " : "", calls ? calls : "");
    causes_tell_lines(search, finding, causes);
    finding->advice =
        system_call_advice(runtime_family_of(report->profile), causes->names.count ? causes->names.items->name : "");
}

/* Where the kernel has no samples, the stacks of those at the calls' returns tell the lines. */
static void add_lines_of_entries(struct finding_search *search, struct causes *causes, const struct causes *entries)
{
    const struct profile *profile = search->report->profile;
    vector_each (path, &profile->calls.paths)
        if (!path->event && !path->role && path->has_stack &&
            follows_system_call(path->code, profile->isa, path->offset) && !is_for_waiting(path->code->name))
            causes_add_line(causes, stack_reader_find_own(stack_reader_of_path(search->cache, path)),
                            (struct code_place){.code = path->code, .offset = path->offset},
                            causes->total * report_share(search->report, &path->tally, 0) / entries->total);
}

void find_system_calls(struct finding_search *search)
{
    const struct report *report = search->report;
    AUTO(causes_free) struct causes entries = find_system_call_entries(search);
    AUTO(causes_free) struct causes causes = {0};
    double for_work = entries_for_work(&entries), hidden = hidden_kernel_share(report);
    bool are_for_work = for_work > entries.total / 2;
    if (!tallies_have_any(report->time_kinds[TIME_KERNEL], 1)) {
        if (!are_for_work || for_work < SMALLEST_ENTRY_PART || !is_enough_of_a_sign(report, for_work) ||
            (hidden < SMALLEST_HIDDEN_SHARE && for_work < SMALLEST_SHARE))
            return;
        causes.total = (hidden + (1 - hidden) * entries.total) * for_work / entries.total;
        add_lines_of_entries(search, &causes, &entries);
    } else if (search->has_cpu_time &&
               report_share(report, report->time_kinds[TIME_KERNEL], 0) + for_work >= SMALLEST_SHARE) {
        /* A few long calls leave no samples where they return. */
        struct tally sleeping = functions_tally(report, TEXT_LIST("*futex*", "*nanosleep*"));
        are_for_work |= entries_for_waiting(&entries) + report_share(report, &sleeping, 0) < SMALLEST_ENTRY_PART / 2;
        /* Without a stack, much of a call's work is in functions that anything may use. */
        bool has_the_rest = !search_greatest(search, FINDING_PAGE_FAULTS) &&
                            overhead_share(search, row_of_part(PART_SYSTEM_CALLS)) >
                                report_share(report, report->time_totals.parts[PART_FAULTS], 0);
        vector_each (piece, &report->time_totals.overheads) {
            bool is_call = overhead_is_in(search, piece, row_of_part(PART_SYSTEM_CALLS)) ||
                           (!piece->path && has_the_rest &&
                            (overhead_is_in(search, piece, row_of_part(PART_OTHER_KERNEL)) ||
                             overhead_is_in(search, piece, row_of_part(PART_PAGES))));
            const char *call = is_call && piece->path ? system_call_of(search, piece) : NULL;
            if (!is_call ||
                (piece->path ? (call && is_for_waiting(call)) || is_for_runtime(search, piece) : !are_for_work))
                continue;
            causes_add_piece(search, &causes, piece,
                             stack_reader_find_own(stack_reader_of_piece(search->cache, piece)));
            causes_add_name(&causes, call, piece_share(search, piece));
        }
        double in_kernel = causes.total;
        causes.total += are_for_work ? for_work : 0;
        vector_each (line, &causes.lines)
            line->share *= causes.total / in_kernel;
        vector_each (name, &causes.names)
            name->share *= causes.total / in_kernel;
    }
    if (causes.total >= SMALLEST_SHARE)
        add_system_calls(search, &causes, &entries);
}
