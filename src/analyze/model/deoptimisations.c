#include "analyze/model/deoptimisations.h"

#include "base/text.h"

const char *deoptimisation_cause_name(uint64_t cause)
{
    static const char *const names[DEOPTIMISATION_CAUSE_COUNT] = {[CAUSE_UNKNOWN] = "unknown",
                                                                  [CAUSE_TRAP] = "trap",
                                                                  [CAUSE_CALL_SITE] = "call-site",
                                                                  [CAUSE_CLASS_LOADED] = "class-loaded",
                                                                  [CAUSE_REDEFINED] = "class-redefined"};
    return names[cause];
}

static const char *meaning_of_trap(const char *reason)
{
    static const struct {
        const char *glob, *meaning;
    } traps[] = {
        {.glob = "unstable_*if", .meaning = "a branch went a new way"},
        {.glob = "unreached", .meaning = "code ran for the first time"},
        {.glob = "*null_check", .meaning = "a reference was null"},
        {.glob = "*null_assert", .meaning = "a reference was not null"},
        {.glob = "range_check", .meaning = "an index was out of range"},
        {.glob = "*class_check", .meaning = "an object had an unexpected class"},
        {.glob = "bimorphic", .meaning = "a call met a third class"},
        {.glob = "array_check", .meaning = "an array had an unexpected class"},
        {.glob = "div0_check", .meaning = "a divisor was zero"},
        {.glob = "intrinsic", .meaning = "an intrinsic met a case that it leaves out"},
        {.glob = "*predicate", .meaning = "a check before a loop failed"},
        {.glob = "loop_limit_check", .meaning = "a loop's limit was near an overflow"},
        {.glob = "unloaded", .meaning = "a class was not loaded yet"},
        {.glob = "uninitialized", .meaning = "a class was not initialised yet"},
    };
    for (size_t i = 0; i < COUNT_OF(traps); i++)
        if (text_matches(traps[i].glob, reason))
            return traps[i].meaning;
    return NULL;
}

void deoptimisation_add_reason(struct buffer *out, const struct deoptimisation_record *record)
{
    const char *reason = record->reason, *meaning = reason ? meaning_of_trap(reason) : NULL;
    if (record->cause == CAUSE_TRAP && meaning)
        buffer_printf(out, "%s (%s)", meaning, reason);
    else if (record->cause == CAUSE_TRAP)
        buffer_printf(out, "a trap%s%s%s", reason ? " (" : "", reason ? reason : "", reason ? ")" : "");
    else if (record->cause == CAUSE_CALL_SITE)
        buffer_print(out, "a call site's target changed");
    else if (record->cause == CAUSE_CLASS_LOADED)
        buffer_printf(out, "%s was loaded", reason ? reason : "a subclass");
    else if (record->cause == CAUSE_REDEFINED)
        buffer_print(out, "a class was redefined");
    else
        buffer_print(out, "the cause is not known");
}
