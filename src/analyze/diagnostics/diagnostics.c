#include "analyze/diagnostics/diagnostics.h"

#include "analyze/diagnostics/checks.h"

static diagnostic_check *const checks[] = {
#define CHECK_OF(kind, code, check, effects) check,
    DIAGNOSTIC_TABLE(CHECK_OF)
#undef CHECK_OF
};

static bool applies(const struct report *report, enum diagnostic_kind kind)
{
    return !report->profile->selection.waits || !diagnostic_has_effect(kind, IS_OF_SAMPLES);
}

diagnostic_vector diagnostics_find(const struct report *report, struct arena *arena)
{
    diagnostic_vector found = {0};
    struct diagnostic_sink sink = {.found = &found, .arena = arena};
    for (size_t i = 0; i < COUNT_OF(checks); i++)
        if (checks[i] && applies(report, (enum diagnostic_kind)i))
            checks[i](report, &sink);
    vector_each (recorded, &report->profile->recorded_diagnostics)
        if (applies(report, diagnostic_kind_of(recorded->code)))
            vector_push(
                &found,
                {.kind = diagnostic_kind_of(recorded->code), .code = recorded->code, .message = recorded->message});
    return found;
}
