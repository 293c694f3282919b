#include "formats/event_list.h"

#include "recording/record.h"

#include <ctype.h>

#define MODIFIER_LETTERS "ukhpP"

struct parser {
    const char *at;
    struct arena *arena;
    event_spellings *list;
};

static const char *trimmed(struct arena *arena, const char *start, const char *end)
{
    while (start < end && isspace((unsigned char)*start))
        start++;
    while (start < end && isspace((unsigned char)end[-1]))
        end--;
    return arena_format(arena, "%.*s", (int)(end - start), start);
}

static const char *take_until(struct parser *parser, const char *stops)
{
    const char *start = parser->at;
    parser->at += strcspn(start, stops);
    return trimmed(parser->arena, start, parser->at);
}

static bool skip(struct parser *parser, char expected)
{
    parser->at += strspn(parser->at, " \t");
    if (*parser->at != expected)
        return false;
    parser->at++;
    return true;
}

static struct error *add_modifiers(const char *letters, struct event_modifiers *modifiers)
{
    for (const char *at = letters; *at; at++) {
        if (!strchr(MODIFIER_LETTERS, *at))
            return error_new("\"%s\" has a modifier that hotasm does not know; it knows u, k, h, p to ppp, and P",
                             letters);
        modifiers->user |= *at == 'u';
        modifiers->kernel |= *at == 'k';
        modifiers->hypervisor |= *at == 'h';
        modifiers->most_precise |= *at == 'P';
        modifiers->precision += *at == 'p';
        if (modifiers->precision > 3)
            return error_new("precision goes up to \"ppp\"");
    }
    return NULL;
}

static struct error *parse_terms(struct parser *parser, struct event_spelling *event)
{
    AUTO(vector_free) VECTOR(struct event_term) terms = {0};
    while (!skip(parser, '/')) {
        if (!*parser->at)
            return error_new("the \"/\" after \"%s\" is not closed; write it as %s/event=0x3c,umask=0/", event->name,
                             event->name);
        struct event_term term = {.key = take_until(parser, "=,/")};
        if (skip(parser, '=')) {
            bool quoted = skip(parser, '\'');
            term.value = take_until(parser, quoted ? "'" : ",/");
            if (!*term.value || (quoted && !skip(parser, '\'')))
                return error_new("the term \"%s\" needs a value after its \"=\"", term.key);
        }
        if (!*term.key)
            return error_new("\"%s\" has a term without a name", event->name);
        vector_push(&terms, term);
        skip(parser, ',');
    }
    event->terms = arena_copy(parser->arena, terms.items, terms.count * sizeof *terms.items);
    event->term_count = terms.count;
    skip(parser, ':');
    return add_modifiers(take_until(parser, ",}"), &event->modifiers);
}

/* A colon may also be part of the name, as in sched:sched_switch and INST_RETIRED:ANY_P. */
static struct error *split_modifiers(struct parser *parser, struct event_spelling *event)
{
    for (const char *colon; (colon = strrchr(event->name, ':')) && !colon[1 + strspn(colon + 1, MODIFIER_LETTERS)];) {
        TRY(add_modifiers(colon + 1, &event->modifiers));
        event->name = trimmed(parser->arena, event->name, colon);
    }
    return NULL;
}

static struct error *parse_event(struct parser *parser, size_t leader)
{
    const char *start = parser->at;
    struct event_spelling event = {.name = take_until(parser, ",/{}"), .leader = leader};
    bool has_terms = skip(parser, '/');
    if (!has_terms)
        TRY(split_modifiers(parser, &event));
    if (!*event.name)
        return *parser->at == '{' ? error_new("groups do not nest") : error_new("an event's name is missing");
    if (has_terms)
        TRY(parse_terms(parser, &event));
    if (parser->list->count >= EVENT_LIMIT)
        return error_new("there are more than %d events", EVENT_LIMIT);
    event.text = trimmed(parser->arena, start, parser->at);
    vector_push(parser->list, event);
    return NULL;
}

static struct error *parse_group(struct parser *parser)
{
    size_t leader = parser->list->count;
    do
        TRY(parse_event(parser, leader));
    while (skip(parser, ','));
    if (!skip(parser, '}'))
        return error_new("a \"{\" is not closed; quote the group, or the shell may expand it");
    const char *letters = skip(parser, ':') ? take_until(parser, ",") : "";
    for (size_t i = leader; *letters && i < parser->list->count; i++) {
        struct event_spelling *member = &parser->list->items[i];
        TRY(add_modifiers(letters, &member->modifiers));
        bool has_own = strlen(member->text) > strlen(member->name);
        member->text = arena_format(parser->arena, "%s%s%s", member->text, has_own ? "" : ":", letters);
    }
    return NULL;
}

static struct error *parse_list(struct parser *parser)
{
    do
        TRY(skip(parser, '{') ? parse_group(parser) : parse_event(parser, parser->list->count));
    while (skip(parser, ','));
    return *parser->at ? error_new("\"%s\" is out of place; separate events with commas", parser->at) : NULL;
}

struct error *event_list_parse(const char *text, struct arena *arena, event_spellings *list)
{
    struct parser parser = {.at = text, .arena = arena, .list = list};
    return error_context(parse_list(&parser), "cannot read the events \"%s\"", text);
}
