#include "profile/model/profile_event.h"

#include "base/text.h"
#include "recording/event_traits.h"
#include "recording/record.h"

enum precision profile_event_precision(const struct profile_event *event)
{
    if (event->flags & EVENT_AT_DISPATCH)
        return PRECISION_DISPATCH;
    /* The kernel's mark on the samples counts for more than what was asked for, which some drivers ignore. */
    if (event->flags & EVENT_NO_SKID ||
        (event->unfiltered.samples ? event->exact_samples > event->unfiltered.samples / 2 : event->precise_level > 1))
        return PRECISION_EXACT;
    if (event->flags & EVENT_IS_TIME || event->precise_level == 1)
        return PRECISION_NEXT_INSTRUCTION;
    return event->flags & EVENT_IS_HARDWARE ? PRECISION_UNBOUNDED : PRECISION_UNKNOWN;
}

const char *precision_name(enum precision precision)
{
    static const char *const names[] = {[PRECISION_UNBOUNDED] = "unbounded",
                                        [PRECISION_NEXT_INSTRUCTION] = "next-instruction",
                                        [PRECISION_EXACT] = "exact",
                                        [PRECISION_DISPATCH] = "dispatch"};
    return names[precision];
}

bool profile_event_is_periodic(const struct profile_event *event)
{
    /* An import gives these names to the samples of a clock whose periods it does not know. */
    return event_measures_time(event->name, event->flags) ||
           text_matches_any(TEXT_LIST("cpu-clock*", "task-clock*", "samples"), event->name);
}

/*
 * A late interrupt does no harm to a periodic event: it too comes at a random moment, and finds the processor where a
 * timer would.
 */
bool profile_event_hides_cause(const struct profile_event *event)
{
    enum precision precision = profile_event_precision(event);
    return precision == PRECISION_DISPATCH || (precision <= PRECISION_UNBOUNDED && !profile_event_is_periodic(event));
}

double profile_event_lost_share(const struct profile_event *event)
{
    double kept = (double)event->total.samples + (double)event->of_other_threads.samples;
    return event->lost ? (double)event->lost / ((double)event->lost + kept) : 0;
}

double profile_event_running_share(const struct profile_event *event)
{
    return event->times.enabled > 0 ? MIN(event->times.running / event->times.enabled, 1) : -1;
}
