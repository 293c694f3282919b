/* Compiled code that is thrown away again and again. */
#include "analyze/findings/deoptimisation_parts.h"
#include "analyze/findings/rules.h"
#include "analyze/findings/trap_storms.h"
#include "analyze/jit/deoptimisation_table.h"
#include "base/clock.h"
#include "base/text.h"
#include "profile/model/library_role.h"

#include <math.h>

/* Less than this may be the warm-up of a large program. */
#define SMALLEST_CHURN_SHARE 0.05

enum { SLOWEST_DISCARD_RATE = 2 };

/* Methods that are thrown away for one cause from outside go together. A method with traps is alone. */
struct churn {
    const struct deoptimisation_row *lead, *reason; /* These are of one method: all of it, and its chief cause. */
    const struct method_time *lead_time;
    uint64_t method_count, compilations, compile_time;
    double warming;
};

/* Returns the frame that calls a method handle, if this is it or is the first inside that call. */
static const struct line_frame *caller_of_handle(const struct line_table *lines, const struct line_frame *frame)
{
    static const char *const entries[] = {"*::linkToCallSite", "*::invokeExact_MT", "*::invoke_MT", NULL};
    if (frame->detail && text_starts_with(frame->detail, "java.lang.invoke.MethodHandle::invoke"))
        return frame;
    return frame->caller != NO_FRAME && text_matches_any(entries, lines->methods.items[frame->method].name)
               ? &lines->frames.items[frame->caller]
               : NULL;
}

/* Moves the finding to the user's line that calls a method handle, if the method's compilations have just one. */
static void move_to_call_site(struct finding_search *search, struct finding *finding, const struct code *method)
{
    struct frame found = {0};
    for (const struct code *code = jit_compilations_of(&search->report->profile->jit, method->runtime, method->name);
         code; code = code->namesake) {
        AUTO(line_table_free) struct line_table lines = {0};
        line_table_decode(code->lines, &lines);
        vector_each (frame, &lines.frames) {
            const struct line_frame *caller = caller_of_handle(&lines, frame);
            const struct line_method *owner = caller ? &lines.methods.items[caller->method] : NULL;
            if (!owner || !caller->line || !method_is_programs_own(code, owner->name, NULL))
                continue;
            if (found.line && (found.line != caller->line || !text_equal(found.method, owner->name)))
                return;
            found = (struct frame){.method = owner->name, .file = owner->file, .line = caller->line};
        }
    }
    if (found.line)
        finding_set_line(search, finding, method, found);
}

static const char *advice_for(const struct deoptimisation_record *record)
{
    switch (record->cause) {
    case CAUSE_CALL_SITE:
        return "keep a value that changes this often in a field, and use a MutableCallSite or a SwitchPoint only for "
               "what almost never changes.";
    case CAUSE_REDEFINED:
        return "redefine the classes once, before the work begins, or turn off the agent that does it.";
    case CAUSE_CLASS_LOADED:
        return "load or generate the classes once, before the work begins.";
    case CAUSE_TRAP:
        if (trap_lacks_reason(record))
            return "record with --jit-log, which names the line and the reason of each trap.";
        return "warm the method up on all of its cases, or move the rare cases into methods of their own, so that "
               "less is thrown away for each.";
    default:
        return "record with --jit-log for the cause, and check that the code cache has room, with "
               "-XX:ReservedCodeCacheSize.";
    }
}

static double part_of_compiling(const struct profile *profile, const struct churn *churn)
{
    struct activity_totals all = profile->activities[ACTIVITY_COMPILATION];
    return all.time ? (double)churn->compile_time / (double)MAX(all.time, churn->compile_time)
                    : (double)churn->compilations / (double)MAX(all.count, churn->compilations);
}

static void add_churn(struct finding_search *search, const struct tier_times *times, const struct churn *churn)
{
    const struct profile *profile = search->report->profile;
    const struct deoptimisation_record *reason = &churn->reason->first;
    double compiling = share_of_role(profile, THREAD_OF_COMPILER) * part_of_compiling(profile, churn);
    double warming = churn->warming, span = deoptimisations_span(profile, churn->lead);
    if (warming + compiling < SMALLEST_CHURN_SHARE * times->part)
        return;
    struct finding *finding = finding_add(search, FINDING_DEOPTIMISATION, CERTAINTY_SHOWN,
                                          arena_format(search->arena, "Compiled code thrown away %s times a second",
                                                       text_per_second(churn->lead->discards - 1, span).text));
    finding->share = fmin(warming + compiling, 1);
    bool is_one_reason = 2 * churn->reason->discards > churn->lead->discards;
    if (reason->cause == CAUSE_TRAP && is_one_reason)
        finding_locate_at_trap(search, finding, churn->lead_time, reason);
    else
        finding_locate_in_method(search, finding, churn->lead_time);
    if (reason->cause == CAUSE_CALL_SITE)
        move_to_call_site(search, finding, churn->lead_time->code);
    if (!churn->reason->is_logged || reason->cause == CAUSE_UNKNOWN)
        finding->certainty = CERTAINTY_LIKELY;
    finding_tell(search, finding, "%s was thrown away %s times in %s%s%s.", reason->method,
                 text_count(churn->lead->discards).text, text_duration(span).text,
                 reason->cause == CAUSE_UNKNOWN ? ", and "
                 : is_one_reason                ? ": "
                                                : ", for several reasons. One is that ",
                 deoptimisation_reason(search, reason));
    if (churn->method_count > 1)
        finding_tell(search, finding, "So %s %s other method%s.", churn->method_count > 2 ? "were" : "was",
                     text_count(churn->method_count - 1).text, plural(churn->method_count - 1));
    finding_tell(search, finding, "Warming up again takes %s of the time, and compiling again about %s.",
                 search_share_text(search, warming).text, search_share_text(search, compiling).text);
    finding_tell_of_jvm(search, finding, times);
    finding->advice = advice_for(reason);
}

static const struct deoptimisation_row *chief_reason(const deoptimisation_table *places,
                                                     const struct deoptimisation_row *all)
{
    const struct deoptimisation_row *chief = all;
    vector_each (row, places)
        if (row->first.method == all->first.method && row->first.signature == all->first.signature &&
            (chief == all || row->discards > chief->discards))
            chief = row;
    return chief;
}

static void churn_add(struct churn *churn, const struct churn *method)
{
    bool is_own = method_time_is_programs_own(method->lead_time);
    if (!churn->lead || is_own > method_time_is_programs_own(churn->lead_time) ||
        (is_own == method_time_is_programs_own(churn->lead_time) &&
         method->warming > share_of_warming(churn->lead_time->shares))) {
        churn->lead = method->lead;
        churn->reason = method->reason;
        churn->lead_time = method->lead_time;
    }
    churn->method_count++;
    churn->compilations += method->compilations;
    churn->compile_time += method->compile_time;
    churn->warming += method->warming;
}

/* While their caller is interpreted, the parts of a method handle run one by one. */
static double share_of_handles(const struct tier_times *times, const struct map *counted)
{
    double share = 0;
    vector_each (method, &times->methods)
        if (text_starts_with(method->code->name, "java.lang.invoke.") && !map_get(counted, (uintptr_t)method, 0))
            share += share_of_warming(method->shares) + method->shares[TIER_C2];
    return share;
}

static void find_churn(struct finding_search *search, const struct tier_times *times)
{
    const struct profile *profile = search->report->profile;
    AUTO(vector_free) deoptimisation_table methods = deoptimisations_sum_in(&profile->jit, times->runtime, BY_METHOD);
    AUTO(vector_free)
    deoptimisation_table places = deoptimisations_sum_in(&profile->jit, times->runtime, BY_PLACE_AND_CAUSE);
    AUTO(map_free) struct map counted = {0};
    struct churn by_cause[DEOPTIMISATION_CAUSE_COUNT] = {0};
    vector_each (row, &methods) {
        const struct method_time *time = tier_times_find(times, row->first.method, row->first.signature);
        if (!time || row->discards < FEWEST_DISCARDS ||
            (double)row->discards * (double)SECOND < (double)SLOWEST_DISCARD_RATE * deoptimisations_span(profile, row))
            continue;
        struct churn churn = {.lead = row,
                              .reason = chief_reason(&places, row),
                              .lead_time = time,
                              .method_count = 1,
                              .compilations = row->compilations,
                              .compile_time = row->compile_time,
                              .warming = share_of_warming(time->shares)};
        uint64_t cause = churn.reason->first.cause;
        if (cause != CAUSE_CALL_SITE && cause != CAUSE_REDEFINED && row->discards < FEWEST_DISCARDS_OF_WARM_UP)
            continue;
        map_set(&counted, (uintptr_t)time, 0, 1);
        if (cause == CAUSE_TRAP)
            add_churn(search, times, &churn);
        else
            churn_add(&by_cause[cause], &churn);
    }
    by_cause[CAUSE_CALL_SITE].warming += share_of_handles(times, &counted);
    for (size_t cause = 0; cause < COUNT_OF(by_cause); cause++)
        if (by_cause[cause].lead)
            add_churn(search, times, &by_cause[cause]);
}

void find_deoptimisations(struct finding_search *search)
{
    AUTO(jvm_times_free) jvm_times jvms = jvm_times_of(search);
    vector_each (times, &jvms)
        if (times->restraint == JIT_IS_FREE)
            find_churn(search, times);
    find_trap_storms(search, &jvms);
}
