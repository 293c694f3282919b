#include "analyze/idioms/hotspot/object_types.h"

enum { SUPERCLASS_LIMIT = 32, EVIDENCE_LIMIT = 64 };

struct evidence {
    struct object_type type;
    uint32_t from, count;
    const struct evidence *next;
};

static const struct evidence *evidence_for(const struct object_types *types, struct value object)
{
    return map_get_pointer(&types->by_value, object.id, (uint32_t)object.offset);
}

/* Evidence holds only where its instruction has run: a cast on one side of a branch says nothing of the other. */
static bool holds_at(const struct code_analysis *analysis, const struct evidence *evidence, uint32_t at)
{
    return evidence->from == NO_INDEX || at == NO_INDEX ||
           flow_graph_dominates(&analysis->graph, analysis->facts[evidence->from].block, analysis->facts[at].block);
}

void object_types_add(struct object_types *types, struct value object, uint32_t from, struct object_type type)
{
    const struct evidence *first = evidence_for(types, object);
    for (const struct evidence *known = first; known; known = known->next)
        if (known->type.layout == type.layout && known->type.element == type.element && from != NO_INDEX &&
            holds_at(types->analysis, known, from))
            return;
    struct evidence added = {.type = type, .from = from, .count = first ? first->count + 1 : 1, .next = first};
    if (object.id && (type.layout || type.element) && added.count <= EVIDENCE_LIMIT)
        map_set_pointer(&types->by_value, object.id, (uint32_t)object.offset,
                        arena_copy(&types->arena, &added, sizeof added));
}

void object_types_declare(struct object_types *types, struct value object, const char *descriptor)
{
    struct object_type type = {.element = *descriptor == '[' ? descriptor + 1 : NULL};
    if (*descriptor == 'L') {
        AUTO_FREE char *name = string_format("%.*s", (int)strcspn(descriptor + 1, ";"), descriptor + 1);
        for (char *slash = name; (slash = strchr(slash, '/'));)
            *slash = '.';
        type.layout = runtime_class(types->analysis->decoded->code->runtime, name, strlen(name));
    }
    object_types_add(types, object, NO_INDEX, type);
}

void object_types_declare_arguments(struct object_types *types)
{
    const struct code *code = types->analysis->decoded->code;
    const struct semantics *semantics = types->analysis->semantics;
    const char *at = code->signature, *colons = strstr(code->name, "::");
    /* Only a live JVM says where the entry is, and so whether there is a receiver to check before it. */
    if (!code->runtime || code->flags & CODE_OSR || !at || *at++ != '(' || !colons)
        return;
    size_t next = code->entry_offset > 0;
    if (next)
        object_types_add(
            types, value_on_entry(semantics->java_arguments[0]), NO_INDEX,
            (struct object_type){.layout = runtime_class(code->runtime, code->name, (size_t)(colons - code->name))});
    while (*at && *at != ')' && next < semantics->java_argument_count) {
        if (*at != 'F' && *at != 'D')
            object_types_declare(types, value_on_entry(semantics->java_arguments[next++]), at);
        at += strspn(at, "[");
        at += *at == 'L' ? strcspn(at, ";") : 0;
        at += *at != 0;
    }
}

const char *object_types_array(const struct object_types *types, struct value object, uint32_t at)
{
    const char *element = NULL;
    for (const struct evidence *known = evidence_for(types, object); known; known = known->next)
        if (known->type.element && holds_at(types->analysis, known, at) && !(element && *element))
            element = known->type.element;
    return element;
}

struct found_field class_find_field(const struct runtime *runtime, const struct class_layout *layout, int64_t offset,
                                    const char *name, size_t length)
{
    for (int depth = 0; layout && depth < SUPERCLASS_LIMIT; depth++) {
        for (size_t i = 0; i < layout->field_count; i++) {
            const struct class_field *field = &layout->fields[i];
            if (name ? strlen(field->name) == length && memcmp(field->name, name, length) == 0
                     : field->offset == offset)
                return (struct found_field){.owner = layout, .field = field};
        }
        layout = layout->super ? runtime_class(runtime, layout->super, strlen(layout->super)) : NULL;
    }
    return (struct found_field){0};
}

struct found_field object_types_field(const struct object_types *types, struct value object, int64_t offset,
                                      uint32_t at)
{
    /* The list starts with the weakest evidence, so the last entry that has a field there wins. */
    struct found_field found = {0};
    for (const struct evidence *known = evidence_for(types, object); known; known = known->next) {
        struct found_field candidate =
            class_find_field(types->analysis->decoded->code->runtime, known->type.layout, offset, NULL, 0);
        if (candidate.field && holds_at(types->analysis, known, at))
            found = candidate;
    }
    return found;
}

void object_types_free(struct object_types *types)
{
    map_free(&types->by_value);
    arena_free(&types->arena);
}
