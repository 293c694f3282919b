#include "jvm/losses.h"

#include "common/spool_writer.h"

#include <stdatomic.h>

#define ADVICE " Use a JDK from 8 to 25, or a newer hotasm."

static const char *const messages[LOSS_COUNT] = {
    [LOSS_OF_TABLES] =
        "hotasm could not find the tables in which HotSpot describes itself. So this JVM's code has no tiers or "
        "compile ids, and no notes or findings that are about the JVM; interpreted methods have no names; the "
        "interpreter is not split by bytecode; and call stacks may break. Use a build of OpenJDK whose libjvm has not "
        "been stripped of its symbols.",
    [LOSS_OF_TIERS] = "This JVM's code cache is not laid out as hotasm expects. So compiled methods have no tier or "
                      "compile id, and no notes or findings that are about the JVM, and call stacks may break." ADVICE,
    [LOSS_OF_CODELETS] = "This JVM's interpreter is not laid out as hotasm expects, so it is not split by bytecode, "
                         "and call stacks may break in it." ADVICE,
    [LOSS_OF_INTERPRETED_NAMES] = "This JVM's methods are not laid out as hotasm expects. So interpreted methods have "
                                  "no names, nor have the classes that compiled code refers to." ADVICE,
    [LOSS_OF_FIELDS] = "This JVM's ids of fields do not tell their offsets as hotasm expects, so notes name no field "
                       "of an object." ADVICE,
    [LOSS_OF_DISCARD_CAUSES] = "This JDK is newer than any that hotasm was tested with. hotasm checks what it reads of "
                               "it, but cannot check its records of traps and dependencies, so it does not tell why "
                               "compiled code was thrown away. --jit-log gives the JVM's own reasons.",
};

static _Atomic unsigned reported;

void losses_report(enum loss loss)
{
    if (!(atomic_fetch_or(&reported, 1U << loss) & (1U << loss | 1U << LOSS_OF_TABLES)))
        spool_send_diagnostic("coarse-debug-info", messages[loss]);
}

void losses_forget(void)
{
    reported = 0;
}
