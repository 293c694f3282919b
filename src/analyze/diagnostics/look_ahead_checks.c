/* Says why look-ahead has no figures, or lacks some. */
#include "analyze/diagnostics/checks.h"
#include "base/clock.h"
#include "base/text.h"

#define TIME_FOR_SOME_WALKS (500 * MILLISECOND)

enum { FEWEST_WALKS = 8 };

static const char *const causes[WALK_STOP_COUNT] = {
    [WALK_UNKNOWN_BRANCH] = "at a branch on a value that hotasm does not know",
    [WALK_UNKNOWN_TARGET] = "at a jump to an address that hotasm does not know",
    [WALK_UNKNOWN_ADDRESS] = "at an access whose extent hotasm does not know",
    [WALK_UNSUPPORTED] = "at an instruction that hotasm does not interpret, as those of SVE",
    [WALK_TRAP] = "in a trap, because the program had changed its data before hotasm could read it",
    [WALK_UNREADABLE] = "at a wild address, because the program had changed its data before hotasm could read it",
    [WALK_STRAYED] =
        "in code that has no samples, because the program had changed its data before hotasm could read it",
};

static bool check_walks(const struct report *report, struct diagnostic_sink *sink)
{
    const struct profile *profile = report->profile;
    const struct look_ahead_sums *sums = &profile->look_ahead;
    enum walk_stop commonest = WALK_UNKNOWN_BRANCH;
    uint64_t failed = 0;
    for (enum walk_stop stop = commonest; stop < WALK_STOP_COUNT; stop++) {
        failed += sums->stops[stop];
        commonest = sums->stops[stop] > sums->stops[commonest] ? stop : commonest;
    }
    bool had_time =
        (double)profile->events.items->total.weight * profile_time_per_weight(profile) >= (double)TIME_FOR_SOME_WALKS &&
        report_share(report, report->time_kinds[TIME_KERNEL], 0) < 0.5;
    if (sums->walks > 1 && sums->unread > sums->walks / 2)
        diagnose(sink, DIAGNOSTIC_LOOK_AHEAD,
                 "Look-ahead could not read the program's memory, so there are no figures on branches, accesses and "
                 "targets. "
                 "That takes the right to debug the process: on macOS root, and on Linux the same user, a program that "
                 "is not "
                 "setuid, and for an attach kernel.yama.ptrace_scope=0 or root.");
    else if (sums->walks >= FEWEST_WALKS && failed > sums->walks / 2)
        diagnose(sink, DIAGNOSTIC_LOOK_AHEAD,
                 "%s of look-ahead's %s walks ended early, most often %s. So some instructions lack its figures.%s",
                 text_share((double)failed, (double)sums->walks).text, text_count(sums->walks).text, causes[commonest],
                 commonest <= WALK_UNKNOWN_ADDRESS && profile->properties.method == SAMPLED_BY_PERF
                     ? " Perf events give no vector registers, and --sampler timer does."
                     : "");
    else if (!sums->walks && had_time)
        diagnose(sink, DIAGNOSTIC_LOOK_AHEAD,
                 "Look-ahead made no walk in the selected time, so there are no figures on branches, accesses and "
                 "targets. It needs "
                 "64-bit code, threads that run for 30 ms or more, and a CPU for hotasm within a few milliseconds of a "
                 "sample.");
    else
        return sums->walks >= FEWEST_WALKS;
    return false;
}

static void check_work(const struct profile *profile, struct diagnostic_sink *sink)
{
    static const char *const reasons[] = {
        [WORK_LACKS_COUNTER] =
            "look-ahead did not follow a counter through enough of the windows. Record for longer. It needs one "
            "loop around the operations, windows of 10 ms or more, and operations of at most a million instructions "
            "that make no system call",
        [WORK_LACKS_CODE] = "some of the time went to code that look-ahead did not meet in the operations, such as "
                            "work that is done only now and then, or a compilation that was replaced",
        [WORK_LACKS_THREADS] =
            "look-ahead could follow the loops of only some of the threads that worked. Select threads with "
            "--thread, or record for longer",
        [WORK_VARIES] = "the work differed too much from one of look-ahead's walks to the next. Record for longer"};
    if (profile_operations(profile) && profile->look_ahead.work_gap)
        diagnose(sink, DIAGNOSTIC_LOOK_AHEAD, "There is no count of instructions for an operation, because %s.",
                 reasons[profile->look_ahead.work_gap]);
}

static void check_withheld(const struct report *report, struct diagnostic_sink *sink)
{
    static const char *const reasons[] = {
        [WITHHELD_FOR_DATA] = "of data that the program overwrites as it goes, as a sort does. Look-ahead reads that "
                              "data too late to tell how a branch went",
        [WITHHELD_FOR_CUTS] = "the program often does what ends a walk, such as a system call. Walks then see too "
                              "little of what comes just after that"};
    uint64_t counts[COUNT_OF(reasons)] = {0};
    vector_each (region, &report->listed)
        vector_each (listed, &(*region)->listing)
            counts[listed->observed ? listed->observed->withheld : NOT_WITHHELD]++;
    for (size_t cause = WITHHELD_FOR_DATA; cause < COUNT_OF(reasons); cause++)
        if (counts[cause])
            diagnose(sink, DIAGNOSTIC_LOOK_AHEAD, "%s listed branch%s no figures, because %s.",
                     text_count(counts[cause]).text, counts[cause] == 1 ? " has" : "es have", reasons[cause]);
}

void check_look_ahead(const struct report *report, struct diagnostic_sink *sink)
{
    const struct profile *profile = report->profile;
    if (!report_has_samples(report) || profile->properties.look_ahead == LOOK_AHEAD_OFF)
        return;
    if (profile->properties.look_ahead == LOOK_AHEAD_LACKED_REGISTERS) {
        diagnose(sink, DIAGNOSTIC_LOOK_AHEAD,
                 "This sampler gives no registers, so there are no figures on branches, accesses and targets. Use the "
                 "perf or the "
                 "timer sampler for those.");
        return;
    }
    if (check_walks(report, sink))
        check_work(profile, sink);
    check_withheld(report, sink);
}
