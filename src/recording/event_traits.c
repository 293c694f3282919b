#include "recording/event_traits.h"

#include "base/text.h"
#include "recording/record.h"

#include <strings.h>

/* Compares the name without its PMU, terms and modifiers, so that "cpu_core/cycles/u" is "cycles". */
static bool is_one_of(const char *name, const char *const *names)
{
    const char *slash = strchr(name, '/');
    for (; *names; names++) {
        size_t length = strlen(*names);
        if ((strncasecmp(name, *names, length) == 0 && strchr(":/ ", name[length])) ||
            (slash && strncasecmp(slash + 1, *names, length) == 0 && strchr(":/,", slash[1 + length])))
            return true;
    }
    return false;
}

static bool counts_cycles(const char *name)
{
    return is_one_of(name, TEXT_LIST("cycles", "cpu-cycles", "cpu_cycles", "ref-cycles", "bus-cycles",
                                     "cpu_clk_unhalted.thread", "cpu_clk_unhalted.thread_p", "cpu_clk_unhalted.ref_tsc",
                                     "cycles_not_in_halt"));
}

bool event_measures_time(const char *name, uint64_t flags)
{
    /* A user may give a raw code a name of their own. Many events of the manuals count only some cycles, and have a
     * dot. */
    bool is_called_cycles =
        strstr(name, "cycles") && !strchr(name, '.') && !strstr(name, "stall") && !strstr(name, "idle");
    return flags & EVENT_IS_TIME || is_called_cycles || counts_cycles(name);
}

bool event_always_occurs(const char *name)
{
    return counts_cycles(name) ||
           is_one_of(name, TEXT_LIST("instructions", "inst_retired", "branches", "branch-instructions"));
}

bool event_may_come_fast(uint64_t frequency)
{
    enum { HIGHEST_RATE_WITH_COPY = 25000 };
    return !frequency || frequency > HIGHEST_RATE_WITH_COPY;
}
