#include "analyze/summaries/span_rules.h"

#include "base/text.h"

#include <inttypes.h>

static const struct span_rule known[] = {
    /* A concurrent collection spans several pauses, and the program runs between them. */
    {"mono:gc-world-stop-begin", "mono:gc-world-restart-end", "GC pauses", ""},
    {"mono:gc-begin", "mono:gc-end", "GC collections", "generation {0}", .crosses_threads = true},
    {"mono:method-compile-begin", "mono:method-compile-end", "Compiles", "{0}::{1}({2})", .can_fail = true},
    {"hotspot:gc-begin", "hotspot:gc-end", "GC pauses", ""},
    {"hotspot:method-compile-begin", "hotspot:method-compile-end", "Compiles", "{1}::{2}{3} by {0}", .can_fail = true},
    {"hotspot:method-entry", "hotspot:method-return", "Calls", "{1}::{2}{3}"},
    {"hotspot:vmops-begin", "hotspot:vmops-end", "VM operations", "{0}"},
    {"hotspot:monitor-contended-enter", "hotspot:monitor-contended-entered", "Contended monitors", "{2}"},
    {"hotspot:monitor-wait", "hotspot:monitor-waited", "Monitor waits", "{2}"},
    {"hs_private:safepoint-begin", "hs_private:safepoint-end", "Safepoints", ""},
    {"python:gc-start", "python:gc-done", "GC pauses", "generation {0}"},
    {"python:function-entry", "python:function-return", "Calls", "{1} ({0}:{2})"},
    {"python:import-find-load-start", "python:import-find-load-done", "Imports", "{0}", .can_fail = true},
};

static const struct {
    const char *begin, *end;
} endings[] = {{"begin", "end"},    {"begin", "done"},   {"start", "end"},  {"start", "done"}, {"start", "stop"},
               {"start", "finish"}, {"entry", "return"}, {"entry", "exit"}, {"enter", "exit"}, {"enter", "leave"}};

/* The length of what comes before a name's last word, if that is `word`; else 0. */
static int stem_length(const char *probe, const char *word)
{
    size_t length = text_ends_with(probe, word) ? strlen(probe) - strlen(word) : 0;
    return length && strchr(":-_", probe[length - 1]) ? (int)length : 0;
}

static bool is_known(const char *begin, const char *end)
{
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (text_equal(known[i].begin, begin) && text_equal(known[i].end, end))
            return true;
    return false;
}

void span_rules_find(const char *probe, struct arena *arena, span_rules *rules)
{
    /* These give the sizes of each pool before a collection and after it, and time nothing. */
    if (text_starts_with(probe, "hotspot:mem-pool-gc-"))
        return;
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (text_equal(known[i].begin, probe) || text_equal(known[i].end, probe))
            vector_push(rules, known[i]);
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        int stem = stem_length(probe, endings[i].begin) + stem_length(probe, endings[i].end);
        if (!stem)
            continue;
        struct span_rule rule = {arena_format(arena, "%.*s%s", stem, probe, endings[i].begin),
                                 arena_format(arena, "%.*s%s", stem, probe, endings[i].end)};
        if (!is_known(rule.begin, rule.end))
            vector_push(rules, rule);
    }
}

static void add_value(const struct probe_value *value, struct buffer *out)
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
        add_value(&hit->values[i], out);
        buffer_print(out, i + 1 == hit->count ? ")" : "");
    }
    for (const char *at = rule->label; at && *at; at++) {
        if (*at != '{') {
            buffer_add_byte(out, (uint8_t)*at);
            continue;
        }
        size_t index = (size_t)(at[1] - '0');
        if (index < hit->count)
            add_value(&hit->values[index], out);
        at += 2;
    }
}
