/* A program whose threads are all blocked for much of the time. */
#include "analyze/findings/blocked_threads.h"
#include "analyze/findings/inferred_callers.h"
#include "analyze/findings/overheads.h"
#include "analyze/findings/rules.h"
#include "base/clock.h"
#include "base/text.h"

/* This is a part of the wall time. A program may wait for a moment as it starts and ends. */
#define SMALLEST_STANDSTILL 0.3
#define SHORTEST_STANDSTILL (300 * MILLISECOND)
#define SLEEPS                                                                                                         \
    TEXT_LIST("usleep", "nanosleep", "sleep", "clock_nanosleep", "java.lang.Thread::sleep*",                           \
              "*.LockSupport::parkNanos", "*Unsafe::park")

static const char *waiting_advice(const char *call)
{
    if (text_matches_any(TEXT_LIST("*sleep*", "*parkNanos"), call))
        return "wait for the event itself, on a queue or a condition, in place of sleeping and looking again.";
    if (text_matches_any(TEXT_LIST("*sync*", "*force*"), call))
        return "write more between two syncs.";
    if (*call)
        return "ask for more with each wait, keep several requests in flight, or speed up what is waited for.";
    return "find the call that blocks in the stacks that -g records and --waits lists. Faster code would gain little.";
}

/* A wait while other threads work costs nothing, as when a main thread joins them or a pool has too little to do. */
void find_waiting(struct finding_search *search)
{
    const struct report *report = search->report;
    const struct profile *profile = report->profile;
    double standstill = (double)profile->threads.all_blocked, duration = (double)profile->selected_duration;
    struct workers workers = find_workers(profile);
    if (profile->threads.misses_threads || standstill < SHORTEST_STANDSTILL ||
        standstill < SMALLEST_STANDSTILL * duration || workers.blocked < standstill / 2 ||
        search_greatest(search, FINDING_LOCK_CONTENTION))
        return;
    AUTO(causes_free) struct causes causes = find_waits(search, WAIT_FOR_OTHER);
    /* A wait for another thread is a symptom if that thread's own waits are known. */
    if (causes.total < standstill / 2) {
        causes_free(&causes);
        causes = find_waits(search, WAIT_FOR_OTHER | WAIT_FOR_THREAD);
    }
    bool is_shown = causes.total >= standstill / 2;
    /* The stacks show a join or an idle pool, and what those wait for is not in the recording. */
    if (!is_shown && profile->properties.wait_stacks == WAIT_STACKS_AT_SWITCHES)
        return;
    if (!profile->calls.has_stacks && innermost_tally(report, TEXT_LIST("*sleep*", "*Sleep*", "*::park*")).samples)
        causes_infer(search, &causes, SLEEPS, causes.total = 1, NULL);
    causes_sort(&causes);
    struct finding *finding =
        causes_to_finding(search, is_shown || causes.inferred > 0 ? &causes : &(struct causes){0}, FINDING_WAITING,
                          is_shown ? CERTAINTY_SHOWN : CERTAINTY_LIKELY, "Waiting");
    const char *calls = is_shown ? causes_list_names(search, &causes) : NULL;
    finding->share = MIN(workers.blocked / workers.life, 1);
    finding_tell(search, finding,
                 "No thread had work for %s of the wall time, and the working ones were blocked for %s of theirs.",
                 text_share(MIN(standstill, duration), duration).text, text_share(finding->share, 1).text);
    if (calls)
        finding_tell(search, finding, "They waited in %s.", calls);
    causes_tell_lines(search, finding, &causes);
    finding->advice = waiting_advice(calls ? causes.names.items->name : finding->line.frame ? "sleep" : "");
}
