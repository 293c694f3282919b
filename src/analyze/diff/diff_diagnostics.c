#include "analyze/diff/diff_diagnostics.h"

void diff_diagnose(struct diff *diff, enum diagnostic_kind kind, const char *message)
{
    message = arena_intern(&diff->arena, message);
    vector_each (known, &diff->diagnostics)
        if (known->message == message)
            return;
    vector_push(&diff->diagnostics, {.kind = kind, .code = diagnostic_code(kind), .message = message});
}

struct error *diff_check_conditions(struct diff *diff, const struct profile *profile, const char *path,
                                    struct run_conditions *first)
{
    struct arena *arena = &diff->arena;
    const struct profile_event *event = profile->events.items;
    struct run_conditions own = {.path = path,
                                 .event = arena_intern(arena, event->name),
                                 .architecture = arena_intern(arena, profile->properties.architecture),
                                 .processor = arena_intern(arena, profile->properties.processor),
                                 .sampler = arena_intern(arena, profile->properties.sampler),
                                 .flags = event->flags,
                                 .precision = profile_event_precision(event)};
    *first = first->path ? *first : own;
    if (own.architecture && first->architecture && own.architecture != first->architecture)
        return error_new("\"%s\" is from %s and \"%s\" is from %s, so their code and costs cannot be compared; read "
                         "their reports side by side",
                         first->path, first->architecture, path, own.architecture);
    if (own.event != first->event)
        return error_new("\"%s\" samples %s and \"%s\" samples %s, which cannot be compared; record both with -e %s",
                         first->path, first->event, path, own.event, first->event);
    if ((own.flags ^ first->flags) & EVENT_IS_TIME)
        return error_new("\"%s\" has no periods for its samples of %s, so its costs are not times; import text that "
                         "has perf script's period field",
                         own.flags & EVENT_IS_TIME ? first->path : path, own.event);
    if (own.sampler != first->sampler)
        diff_diagnose(
            diff, DIAGNOSTIC_UNLIKE_RUNS,
            arena_format(arena,
                         "The runs differ in their sampler (%s and %s), which may be the cause of any change. "
                         "Record all in the same way.",
                         first->sampler ? first->sampler : "unknown", own.sampler ? own.sampler : "unknown"));
    else if ((own.flags ^ first->flags) & (EVENT_NO_KERNEL | EVENT_NO_USER))
        diff_diagnose(diff, DIAGNOSTIC_UNLIKE_RUNS,
                      "Only some runs sampled the kernel, so it looks like a change. Record all as the same user.");
    if (own.precision && first->precision && own.precision != first->precision)
        diff_diagnose(diff, DIAGNOSTIC_UNLIKE_RUNS,
                      arena_format(arena,
                                   "The runs differ in the precision of their samples (%s and %s), which moves costs "
                                   "between lines. Record all with the same -e and -g.",
                                   precision_name(first->precision), precision_name(own.precision)));
    if (own.processor && first->processor && own.processor != first->processor)
        diff_diagnose(
            diff, DIAGNOSTIC_UNLIKE_RUNS,
            "The runs differ in their processor, which may be the cause of any change. Record all on one kind "
            "of machine.");
    diff->event = own.event;
    diff->is_time = own.flags & EVENT_IS_TIME;
    return NULL;
}

void diff_carry_diagnostics(struct diff *diff, const struct report *report, const char *path)
{
    vector_each (diagnostic, &report->diagnostics) {
        size_t seen = 0;
        vector_each (known, &diff->diagnostics)
            seen += known->kind == diagnostic->kind;
        if (diagnostic_has_effect(diagnostic->kind, SPOILS_COSTS) && seen < SIDE_COUNT)
            diff_diagnose(diff, diagnostic->kind, arena_format(&diff->arena, "%s: %s", path, diagnostic->message));
    }
}
