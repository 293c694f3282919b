#include "analyze/findings/trap_storms.h"

#include "analyze/findings/deoptimisation_parts.h"
#include "analyze/findings/surroundings.h"
#include "analyze/jit/compiler_options.h"
#include "analyze/jit/deoptimisation_table.h"
#include "base/clock.h"
#include "profile/model/library_role.h"

#include <math.h>

/* Of a trap's time, the routines that only traps use have about this part. No trap has been seen to take longer. */
#define PART_OF_UNPACKING 0.1
#define LONGEST_TRAP (100 * MICROSECOND)
/* Without a log, those routines must have this share. */
#define SMALLEST_UNPACKING_SHARE 0.0075
/* A JVM takes a moment to exit after its last trap. */
#define SHORTEST_CALM (100 * MILLISECOND)

enum { FEWEST_TRAPS = 1000, FEWEST_UNPACKING_SAMPLES = 8 };

struct runtime_work {
    struct tally unpacking; /* These are in routines that run only to turn compiled frames into interpreted ones. */
    const struct code *hottest_unpacker;
    double share; /* This is all that the JVM and the C library do in the program's own threads. */
};

static bool is_unpacker(const struct code *code)
{
    static const char *const unpackers[] = {"Deoptimization::*", "vframeArray*", "*UncommonTrapBlob",
                                            "*DeoptimizationBlob", NULL};
    return text_matches_any(unpackers, code->name);
}

/* Returns the share of the samples that are in or beneath one of those routines. */
static double share_under_unpackers(const struct report *report)
{
    const struct calls *calls = &report->profile->calls;
    AUTO(map_free) struct map unpackers = {0};
    vector_each (code, &report->profile->codes)
        if (is_unpacker(*code))
            map_set(&unpackers, (uintptr_t)*code, 0, 1);
    struct tally under = {0};
    vector_each (path, &calls->paths) {
        bool is_under = map_get(&unpackers, (uintptr_t)path->code, 0);
        struct caller_walk walk = calls_walk(calls, path);
        for (const struct call_site *site; !is_under && (site = caller_walk_next(&walk));)
            is_under = map_get(&unpackers, (uintptr_t)site->code, 0);
        if (is_under && !path->event)
            tally_add(&under, path->tally);
    }
    return report_share(report, &under, 0);
}

static struct runtime_work runtime_work_of(const struct report *report)
{
    struct runtime_work work = {0};
    struct tally all = {0};
    vector_each (each, &report->profile->codes) {
        const struct code *code = *each;
        struct tally tally = code_first_tally(code);
        if (!tally.samples || (library_role_of(code) == LIBRARY_OF_PROGRAM && code->producer != PRODUCER_STUB))
            continue;
        bool unpacks = is_unpacker(code);
        if (unpacks || code->producer != PRODUCER_STUB)
            tally_add(&all, tally);
        if (unpacks)
            tally_add(&work.unpacking, tally);
        if (unpacks && (!work.hottest_unpacker || tally.weight > code_first_tally(work.hottest_unpacker).weight))
            work.hottest_unpacker = code;
    }
    double of_program = share_of_role(report->profile, THREAD_OF_PROGRAM);
    work.share = fmax(report_share(report, &all, 0) - (of_program > 0 ? 1 - of_program : 0), 0);
    return work;
}

static const char *advice_for_traps(const struct runtime *runtime, const char *reason)
{
    static const char *const exceptions[] = {"null_check",  "range_check", "div0_check",
                                             "class_check", "array_check", NULL};
    bool throws_slowly = !compiler_flag(runtime, "OmitStackTraceInFastThrow", true);
    if (!reason)
        return throws_slowly ? "drop -XX:-OmitStackTraceInFastThrow, which makes a trap of each exception that the JVM "
                               "throws. Record with --jit-log to see which line traps."
                             : "record with --jit-log, which names the line and the reason.";
    if (!text_matches_any(exceptions, reason))
        return "move this case into a method of its own, or raise -XX:PerMethodRecompilationCutoff: the JIT has given "
               "up compiling the method again.";
    return throws_slowly ? "test for this case instead of catching its exception, or drop "
                           "-XX:-OmitStackTraceInFastThrow, which makes a trap of each one."
                         : "test for this case instead of catching its exception.";
}

static bool is_storm(const struct deoptimisation_row *row)
{
    return row->is_logged && row->traps >= FEWEST_TRAPS;
}

static void add_logged_traps(struct finding_search *search, const struct tier_times *times,
                             const struct deoptimisation_row *row, double share)
{
    const struct method_time *method = tier_times_find(times, row->first.method, row->first.signature);
    double span = deoptimisations_span(search->report->profile, row);
    if (!method)
        return;
    bool has_stacks = search->report->profile->calls.has_stacks;
    struct finding *finding = finding_add(
        search, FINDING_DEOPTIMISATION, has_stacks ? CERTAINTY_SHOWN : CERTAINTY_LIKELY,
        arena_format(search->arena, "Trap taken %s times a second", text_per_second(row->traps, span).text));
    finding->share = share;
    finding_locate_at_trap(search, finding, method, &row->first);
    finding_tell(search, finding, "%s fell back to the interpreter %s times in %s: %s.", finding->line.frame->method,
                 text_count(row->traps).text, text_duration(span).text, deoptimisation_reason(search, &row->first));
    finding_tell_of_jvm(search, finding, times);
    if ((double)row->time_left <= fmax(span / 10, (double)SHORTEST_CALM))
        finding_tell(search, finding, "The JIT keeps the code as it is, so this does not end.");
    else
        finding_tell(search, finding, "The last one came %s before the end.",
                     text_duration((double)row->time_left).text);
    finding_tell(search, finding, "%sLogging each trap for hotasm adds to their cost.",
                 has_stacks ? "" : "The share is an estimate, which -g would measure. ");
    finding->advice = advice_for_traps(row->runtime, row->first.reason);
}

/* A trap that leaves its code in place changes nothing that the agent can see, so only the samples tell. */
static void add_sampled_traps(struct finding_search *search, const struct tier_times *times,
                              const struct runtime_work *work, double share)
{
    struct finding *finding = finding_add(search, FINDING_DEOPTIMISATION, CERTAINTY_LIKELY,
                                          "Compiled code keeps falling back to the interpreter");
    finding->share = share;
    const struct code *unpacker = work->hottest_unpacker;
    if (search->report->profile->calls.has_stacks)
        finding_locate(search, finding, unpacker, unpacker->sampled_addresses.items->offset);
    finding_tell(search, finding, "The JVM's routines that unpack compiled frames have %s of the time. The rest is %s.",
                 search_share_text(search, report_share(search->report, &work->unpacking, 0)).text,
                 search->report->profile->calls.has_stacks ? "in what they call"
                                                           : "an estimate of what they call, which -g would measure");
    finding->advice = advice_for_traps(times->runtime, NULL);
}

/* `traps` is 0 if their number is not known. */
static double share_of_traps(const struct report *report, const struct runtime_work *work, double traps)
{
    if (report->profile->calls.has_stacks)
        return share_under_unpackers(report);
    double share = fmin(work->share, report_share(report, &work->unpacking, 0) / PART_OF_UNPACKING);
    double running = (double)thread_times_sum(&report->profile->threads).running;
    return traps > 0 && running > 0 ? fmin(share, traps * (double)LONGEST_TRAP / running) : share;
}

/* Returns whether the JVM's log has any storm. */
static bool add_storms_of(struct finding_search *search, const struct tier_times *times, double share_of_one)
{
    AUTO(vector_free)
    deoptimisation_table places =
        deoptimisations_sum_in(&search->report->profile->jit, times->runtime, BY_PLACE_AND_CAUSE);
    bool has_any = false;
    vector_each (row, &places) {
        if (is_storm(row))
            add_logged_traps(search, times, row, share_of_one * (double)row->traps);
        has_any |= is_storm(row);
    }
    return has_any;
}

void find_trap_storms(struct finding_search *search, const jvm_times *jvms)
{
    const struct report *report = search->report;
    const struct tier_times *busiest = NULL;
    vector_each (times, jvms)
        if (times->restraint == JIT_IS_FREE && (!busiest || times->part > busiest->part))
            busiest = times;
    if (!busiest)
        return;
    struct runtime_work work = runtime_work_of(report);
    double traps = 0;
    bool may_have_storm = false, has_storm = false;
    vector_each (row, &report->deoptimisations) {
        traps += (double)row->traps;
        may_have_storm |= row->traps >= FEWEST_TRAPS;
    }
    double share_of_one = may_have_storm ? share_of_traps(report, &work, traps) / traps : 0;
    vector_each (times, jvms)
        has_storm |= may_have_storm && times->restraint == JIT_IS_FREE && add_storms_of(search, times, share_of_one);
    if (!has_storm && work.unpacking.samples >= FEWEST_UNPACKING_SAMPLES &&
        report_share(report, &work.unpacking, 0) >= SMALLEST_UNPACKING_SHARE)
        add_sampled_traps(search, busiest, &work, share_of_traps(report, &work, 0));
}
