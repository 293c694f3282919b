/* Compiled code that is thrown away again and again, and traps that are taken again and again. */
#include "analyze/findings/rules.h"
#include "analyze/findings/tier_times.h"
#include "analyze/jit/compiler_options.h"
#include "analyze/jit/deoptimisation_table.h"
#include "base/clock.h"
#include "base/text.h"
#include "profile/model/library_role.h"
#include "profile/model/thread_role.h"

#include <math.h>

/* Less than this may be the warm-up of a large program. */
#define SMALLEST_CHURN_SHARE 0.05
/* Of a trap's time, the routines that only traps use have about this part. No trap has been seen to take longer. */
#define PART_OF_UNPACKING 0.1
#define LONGEST_TRAP (100 * MICROSECOND)
/* Without a log, those routines must have this share. */
#define SMALLEST_UNPACKING_SHARE 0.0075
/* A JVM takes a moment to exit after its last trap. */
#define SHORTEST_CALM (100 * MILLISECOND)

enum { SLOWEST_DISCARD_RATE = 2, FEWEST_TRAPS = 1000, FEWEST_UNPACKING_SAMPLES = 8 };

/* Methods that are thrown away for one cause from outside go together. A method with traps is alone. */
struct churn {
    const struct deoptimisation_row *lead, *reason; /* These are of one method: all of it, and its chief cause. */
    const struct method_time *lead_time;
    uint64_t method_count, compilations, compile_time;
    double warming;
};

static double share_of_threads(const struct profile *profile, enum thread_role role)
{
    double part = 0, all = 0;
    vector_each (thread, &profile->threads.all) {
        all += (double)thread->running;
        part += thread_role_of(thread->name) == role ? (double)thread->running : 0;
    }
    return all > 0 ? part / all : 0;
}

static double span_of(const struct profile *profile, const struct deoptimisation_row *row)
{
    uint64_t span = row->last_time - row->first.time;
    return (double)MAX(MIN(span, profile->selected_duration), MILLISECOND);
}

/* Keeps two digits, since the rest is chance. */
static struct short_text text_rate(uint64_t count, double nanoseconds)
{
    double rate = fmin((double)count * (double)SECOND / nanoseconds, 1e15),
           unit = pow(10, fmax(floor(log10(rate)) - 1, 0));
    return text_count((uint64_t)(round(rate / unit) * unit));
}

static bool is_unexplained_trap(const struct deoptimisation_record *record)
{
    return record->cause == CAUSE_TRAP && !record->reason;
}

static const char *reason_of(struct finding_search *search, const struct deoptimisation_record *record)
{
    if (is_unexplained_trap(record))
        return "it took a trap, whose reason is not known";
    AUTO(buffer_free) struct buffer text = {0};
    deoptimisation_add_reason(&text, record);
    return arena_format(search->arena, "%s", buffer_text(&text));
}

static void set_line(struct finding_search *search, struct finding *finding, const struct code *code,
                     struct frame frame)
{
    struct arena *names = &search->report->profile->store->arena;
    frame = (struct frame){.method = arena_intern(names, frame.method),
                           .file = arena_intern(names, frame.file),
                           .line = frame.line,
                           .bci = -1};
    finding->line = (struct code_line){.code = code, .frame = arena_copy(search->arena, &frame, sizeof frame)};
}

/* The trap's own line is best, unless it is a library's. */
static void locate_at_trap(struct finding_search *search, struct finding *finding, const struct method_time *method,
                           const struct deoptimisation_record *trap)
{
    bool has_site = trap->site_method && trap->site_line;
    if (has_site && (!trap->line || method_is_programs_own(method->code, trap->site_method, NULL) ||
                     !method_time_is_programs_own(method)))
        set_line(
            search, finding, method->code,
            (struct frame){.method = trap->site_method, .file = trap->site_file, .line = (uint32_t)trap->site_line});
    else if (trap->line)
        set_line(search, finding, method->code,
                 (struct frame){.method = trap->method, .file = trap->file, .line = (uint32_t)trap->line});
    else
        finding_locate_in_method(search, finding, method);
}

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
        set_line(search, finding, method, found);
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
        if (is_unexplained_trap(record))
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
    double compiling = share_of_threads(profile, THREAD_OF_COMPILER) * part_of_compiling(profile, churn);
    double warming = churn->warming, span = span_of(profile, churn->lead);
    if (warming + compiling < SMALLEST_CHURN_SHARE * times->part)
        return;
    struct finding *finding = finding_add(search, FINDING_DEOPTIMISATION, CERTAINTY_SHOWN,
                                          arena_format(search->arena, "Compiled code thrown away %s times a second",
                                                       text_rate(churn->lead->discards - 1, span).text));
    finding->share = fmin(warming + compiling, 1);
    bool is_one_reason = 2 * churn->reason->discards > churn->lead->discards;
    if (reason->cause == CAUSE_TRAP && is_one_reason)
        locate_at_trap(search, finding, churn->lead_time, reason);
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
                 reason_of(search, reason));
    if (churn->method_count > 1)
        finding_tell(search, finding, "So %s %s other method%s.", churn->method_count > 2 ? "were" : "was",
                     text_count(churn->method_count - 1).text, plural(churn->method_count - 1));
    finding_tell(search, finding, "Warming up again takes %s of the time, and compiling again about %s.",
                 text_share(warming, 1).text, text_share(compiling, 1).text);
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
            (double)row->discards * (double)SECOND < (double)SLOWEST_DISCARD_RATE * span_of(profile, row))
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
    double of_program = share_of_threads(report->profile, THREAD_OF_PROGRAM);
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
    double span = span_of(search->report->profile, row);
    if (!method)
        return;
    bool has_stacks = search->report->profile->calls.has_stacks;
    struct finding *finding =
        finding_add(search, FINDING_DEOPTIMISATION, has_stacks ? CERTAINTY_SHOWN : CERTAINTY_LIKELY,
                    arena_format(search->arena, "Trap taken %s times a second", text_rate(row->traps, span).text));
    finding->share = share;
    locate_at_trap(search, finding, method, &row->first);
    finding_tell(search, finding, "%s fell back to the interpreter %s times in %s: %s.", finding->line.frame->method,
                 text_count(row->traps).text, text_duration(span).text, reason_of(search, &row->first));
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
                 text_share(report_share(search->report, &work->unpacking, 0), 1).text,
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

static void find_trap_storms(struct finding_search *search, const jvm_times *jvms)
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

void find_deoptimisations(struct finding_search *search)
{
    AUTO(jvm_times_free) jvm_times jvms = jvm_times_of(search);
    vector_each (times, &jvms)
        if (times->restraint == JIT_IS_FREE)
            find_churn(search, times);
    find_trap_storms(search, &jvms);
}
