#include "analyze/diagnostics/sink.h"

#include "base/text.h"

void diagnose(struct diagnostic_sink *sink, enum diagnostic_kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vector_push(
        sink->found,
        {.kind = kind, .code = diagnostic_code(kind), .message = arena_vformat(sink->arena, format, arguments)});
    va_end(arguments);
}

const char *describe_amount(struct arena *arena, const struct report *report, const struct tally *tally)
{
    size_t event = 0;
    while (event + 1 < report->event_count && !tally[event].samples)
        event++;
    if (report->profile->selection.waits)
        return arena_format(arena, "%s (%s)", text_share(report_share(report, tally, event), 1).text,
                            text_duration((double)tally[event].weight).text);
    return arena_format(arena, "%s (%s sample%s)", text_share(report_share(report, tally, event), 1).text,
                        text_count(tally[event].samples).text, plural(tally[event].samples));
}

const char *quoted_list(struct arena *arena, const name_vector *names)
{
    AUTO(buffer_free) struct buffer list = {0};
    vector_each (name, names)
        buffer_printf(&list, "%s\"%s\"", list.size ? ", " : "", *name);
    return arena_format(arena, "%s", buffer_text(&list));
}

bool was_imported(const struct profile *profile)
{
    return profile->properties.method == SAMPLED_BY_IMPORTED_TOOL;
}

bool was_recorded_saying(const struct profile *profile, const char *first_words)
{
    vector_each (recorded, &profile->recorded_diagnostics)
        if (text_starts_with(recorded->message, first_words))
            return true;
    return false;
}

bool was_recorded(const struct profile *profile, enum diagnostic_kind kind)
{
    vector_each (recorded, &profile->recorded_diagnostics)
        if (diagnostic_kind_of(recorded->code) == kind)
            return true;
    return false;
}
