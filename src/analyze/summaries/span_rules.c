#include "analyze/summaries/span_rules.h"

#include "base/text.h"

#include <inttypes.h>

static const struct span_rule known_rules[] = {
    /* A concurrent collection spans several pauses, and the program runs between them. */
    {.begin = "mono:gc-world-stop-begin", .end = "mono:gc-world-restart-end", .title = "GC pauses", .label = ""},
    {.begin = "mono:gc-begin",
     .end = "mono:gc-end",
     .title = "GC collections",
     .label = "generation {0}",
     .crosses_threads = true},
    {.begin = "mono:method-compile-begin",
     .end = "mono:method-compile-end",
     .title = "Compiles",
     .label = "{0}::{1}({2})",
     .can_fail = true},
    {.begin = "hotspot:gc-begin", .end = "hotspot:gc-end", .title = "GC pauses", .label = ""},
    {.begin = "hotspot:method-compile-begin",
     .end = "hotspot:method-compile-end",
     .title = "Compiles",
     .label = "{1}::{2}{3} by {0}",
     .can_fail = true},
    {.begin = "hotspot:method-entry", .end = "hotspot:method-return", .title = "Calls", .label = "{1}::{2}{3}"},
    {.begin = "hotspot:vmops-begin", .end = "hotspot:vmops-end", .title = "VM operations", .label = "{0}"},
    {.begin = "hotspot:monitor-contended-enter",
     .end = "hotspot:monitor-contended-entered",
     .title = "Contended monitors",
     .label = "{2}"},
    {.begin = "hotspot:monitor-wait", .end = "hotspot:monitor-waited", .title = "Monitor waits", .label = "{2}"},
    {.begin = "hs_private:safepoint-begin", .end = "hs_private:safepoint-end", .title = "Safepoints", .label = ""},
    {.begin = "python:gc-start", .end = "python:gc-done", .title = "GC pauses", .label = "generation {0}"},
    {.begin = "python:function-entry", .end = "python:function-return", .title = "Calls", .label = "{1} ({0}:{2})"},
    {.begin = "python:import-find-load-start",
     .end = "python:import-find-load-done",
     .title = "Imports",
     .label = "{0}",
     .can_fail = true},
};

static const struct {
    const char *begin, *end;
} endings[] = {{.begin = "begin", .end = "end"},    {.begin = "begin", .end = "done"},
               {.begin = "start", .end = "end"},    {.begin = "start", .end = "done"},
               {.begin = "start", .end = "stop"},   {.begin = "start", .end = "finish"},
               {.begin = "entry", .end = "return"}, {.begin = "entry", .end = "exit"},
               {.begin = "enter", .end = "exit"},   {.begin = "enter", .end = "leave"}};

/* Returns the length of what comes before a name's last word if that is `word`, or else 0. */
static int stem_length(const char *probe, const char *word)
{
    size_t length = text_ends_with(probe, word) ? strlen(probe) - strlen(word) : 0;
    return length && strchr(":-_", probe[length - 1]) ? (int)length : 0;
}

static bool is_known(const char *begin, const char *end)
{
    for (size_t i = 0; i < COUNT_OF(known_rules); i++)
        if (text_equal(known_rules[i].begin, begin) && text_equal(known_rules[i].end, end))
            return true;
    return false;
}

void span_rules_find(const char *probe, struct arena *arena, span_rules *rules)
{
    /* These give the sizes of each pool before a collection and after it, and time nothing. */
    if (text_starts_with(probe, "hotspot:mem-pool-gc-"))
        return;
    for (size_t i = 0; i < COUNT_OF(known_rules); i++)
        if (text_equal(known_rules[i].begin, probe) || text_equal(known_rules[i].end, probe))
            vector_push(rules, known_rules[i]);
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        int stem = stem_length(probe, endings[i].begin) + stem_length(probe, endings[i].end);
        if (!stem)
            continue;
        struct span_rule rule = {.begin = arena_format(arena, "%.*s%s", stem, probe, endings[i].begin),
                                 .end = arena_format(arena, "%.*s%s", stem, probe, endings[i].end)};
        if (!is_known(rule.begin, rule.end))
            vector_push(rules, rule);
    }
}

void probe_value_print(const struct probe_value *value, struct buffer *out)
{
    if (value->kind == VALUE_STRING || value->kind == VALUE_NULL)
        buffer_print(out, value->kind == VALUE_STRING ? value->text : "null");
    else if (value->kind == VALUE_SIGNED)
        buffer_printf(out, "%" PRId64, (int64_t)value->number);
    else
        buffer_printf(out, value->kind == VALUE_ADDRESS ? "0x%" PRIx64 : "%" PRIu64, value->number);
}

void span_rule_label(const struct span_rule *rule, const struct probe_hit *hit, struct buffer *out)
{
    for (size_t i = 0; !rule->label && i < hit->count; i++) {
        buffer_print(out, i ? ", " : "(");
        probe_value_print(&hit->values[i], out);
        buffer_print(out, i + 1 == hit->count ? ")" : "");
    }
    for (const char *at = rule->label; at && *at; at++) {
        if (*at != '{') {
            buffer_add_byte(out, (uint8_t)*at);
            continue;
        }
        size_t index = (size_t)(at[1] - '0');
        if (index < hit->count)
            probe_value_print(&hit->values[index], out);
        at += 2;
    }
}
