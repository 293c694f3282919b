/* System calls that take much of the time, with the user's code that makes them. */
#include "analyze/code/function_purposes.h"
#include "analyze/findings/inferred_callers.h"
#include "analyze/findings/kernel_entries.h"
#include "analyze/findings/overheads.h"
#include "analyze/findings/rules.h"
#include "analyze/findings/stack_reader.h"
#include "base/text.h"

#define SMALLEST_ENTRY_PART 0.02
#define KERNEL_COPIES                                                                                                  \
    TEXT_LIST("*copy_*_iter*", "copy_user_*", "rep_movs_alternative", "*copy_to_user", "*copy_from_user")

/* V8 and Go collect and compile on threads that have no names of their own. */
static bool is_for_runtime(struct finding_search *search, const struct time_piece *piece)
{
    struct stack_reader reader = stack_reader_of_piece(search, piece);
    for (struct code_line line; stack_reader_next(&reader, &line) && !line_is_programs_own(search, line);) {
        enum time_part part = line.code->kind == KIND_NATIVE ? function_purpose_of(line.code).time.part : PART_NONE;
        if (part == PART_COLLECTOR || part == PART_COMPILER || part == PART_AGENTS || part == PART_CLASS_LOADING)
            return true;
    }
    return false;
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
            causes_infer(search, causes, TEXT_LIST(callee->name, plain_call_name(callee->name)), unplaced * part, NULL);
    }
    if (!callees->names.count)
        causes_infer(search, causes, MOVES_DATA, unplaced, NULL);
    /* The streams of C and C++ write through a pointer too. */
    if (!causes->lines.count && entries->names.count &&
        text_equal(plain_call_name(entries->names.items->name), "write"))
        causes_infer(search, causes, TEXT_LIST("fflush", "std::*ostream*::flush*", "std::endl*"), unplaced, NULL);
}

static const char *system_call_advice(enum runtime_family family, const char *call)
{
    if (text_matches_any(TEXT_LIST("*read*", "*write*", "*send*", "*recv*"), call) &&
        !text_matches_any(TEXT_LIST("*readdir*", "*readlink*"), call))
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
            causes_add_name(causes, arena_intern(&report->profile->store->arena, plain_call_name(entry->name)),
                            unnamed * entry->share / entries->total);
    if (!report->profile->calls.has_stacks)
        infer_system_callers(search, causes, entries);
    causes_sort(causes);
    struct finding *finding =
        causes_to_finding(search, causes, FINDING_SYSTEM_CALLS,
                          is_hidden || is_mostly_nameless ? CERTAINTY_LIKELY : CERTAINTY_SHOWN, "System calls");
    const char *calls = causes_list_names(search, causes);
    if (is_hidden)
        tell_unseen_kernel(search, finding,
                           arena_format(search->arena, "%s of the samples are where system calls return%s%s",
                                        text_share(entries->total, 1).text, calls ? ": " : "", calls ? calls : ""));
    else
        finding_tell(search, finding, "They take %s of the time%s%s.", text_share(causes->total, 1).text,
                     calls ? ": " : "", calls ? calls : "");
    causes_tell_lines(search, finding, causes);
    finding->advice = system_call_advice(search->family, causes->names.count ? causes->names.items->name : "");
    struct tally copying = functions_tally(report, KERNEL_COPIES);
    if (report_share(report, &copying, 0) > causes->total / 2) {
        finding->summary = "Copying data in system calls";
        finding_tell(search, finding,
                     "Most of that is the kernel's copying of the data, and not the calls themselves.");
        finding->advice =
            "move less data, or avoid the copy, as with a mapped file or sendfile. Larger buffers will not help.";
    }
}

/* Where the kernel has no samples, the stacks of those at the calls' returns tell the lines. */
static void add_lines_of_entries(struct finding_search *search, struct causes *causes, const struct causes *entries)
{
    const struct profile *profile = search->report->profile;
    vector_each (path, &profile->calls.paths)
        if (!path->event && !path->role && path->has_stack &&
            follows_system_call(path->code, profile->isa, path->offset) && !is_for_waiting(path->code->name))
            causes_add_line(causes, stack_reader_find_own(stack_reader_of_path(search, path)),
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
            (hidden < SMALLEST_HIDDEN_SHARE && for_work < SMALLEST_KERNEL_SHARE))
            return;
        causes.total = (hidden + (1 - hidden) * entries.total) * for_work / entries.total;
        add_lines_of_entries(search, &causes, &entries);
    } else if (search->has_cpu_time &&
               report_share(report, report->time_kinds[TIME_KERNEL], 0) + for_work >= SMALLEST_KERNEL_SHARE) {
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
            causes_add_piece(search, &causes, piece, stack_reader_find_own(stack_reader_of_piece(search, piece)));
            causes_add_name(&causes, call, piece_share(search, piece));
        }
        double in_kernel = causes.total;
        causes.total += are_for_work ? for_work : 0;
        vector_each (line, &causes.lines)
            line->share *= causes.total / in_kernel;
        vector_each (name, &causes.names)
            name->share *= causes.total / in_kernel;
    }
    if (causes.total >= SMALLEST_KERNEL_SHARE)
        add_system_calls(search, &causes, &entries);
}
