#include "analyze/idioms/hotspot/object_types.h"

#include "base/text.h"

enum { SUPERCLASS_LIMIT = 32, EVIDENCE_LIMIT = 64, MERGE_DEPTH_LIMIT = 4, MERGE_WAY_LIMIT = 6 };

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
    if (object.id && (type.layout || type.element || type.was_tested) && added.count <= EVIDENCE_LIMIT)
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

void object_types_add_named(struct object_types *types, struct value object, uint32_t from, const char *name)
{
    if (!name)
        return;
    size_t length = strcspn(name, "[");
    struct object_type type = {.layout = runtime_class(types->analysis->decoded->code->runtime, name, length)};
    if (name[length])
        type = (struct object_type){.element = type.layout && text_equal(name + length, "[]")
                                                   ? arena_format(&types->arena, "L%s;", type.layout->name)
                                                   : ""};
    object_types_add(types, object, from, type);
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

/* What an object is known to have at an offset: a field, or the elements of an array. */
struct content {
    struct found_field found;
    const char *element;
    bool was_tested;
};

static struct content content_by_evidence(const struct object_types *types, struct value object, int64_t offset,
                                          uint32_t at)
{
    /* The list starts with the weakest evidence, so the last entry that has a field there wins. */
    struct content content = {0};
    for (const struct evidence *known = evidence_for(types, object); known; known = known->next) {
        if (!holds_at(types->analysis, known, at))
            continue;
        struct found_field candidate =
            class_find_field(types->analysis->decoded->code->runtime, known->type.layout, offset, NULL, 0);
        /* A test ends its block, so it has not yet run anywhere in that. */
        content.was_tested |=
            known->type.was_tested && (at == NO_INDEX || at >= known->from ||
                                       types->analysis->facts[at].block != types->analysis->facts[known->from].block);
        if (candidate.field)
            content.found = candidate;
        if (known->type.element && !(content.element && *content.element))
            content.element = known->type.element;
    }
    return content;
}

/* One of the values that an object may be, and the instruction up to which that value's evidence counts. */
struct way_in {
    struct value value;
    uint32_t at;
};

/* Returns how many ways it has filled in, which is 0 unless paths merge or a conditional move chooses. */
static size_t find_ways_in(const struct code_analysis *analysis, struct value object,
                           struct way_in ways[MERGE_WAY_LIMIT])
{
    uint32_t merge = values_merge_block(&analysis->values, object), choice = made_by(analysis, object, VERB_OTHER);
    size_t count = 0;
    for (; choice != NO_INDEX && analysis->operations[choice].reads_flags && count < 2; count++)
        ways[count] = (struct way_in){.value = operands_of(analysis, choice)->inputs[count], .at = choice};
    const struct block *blocks = analysis->graph.blocks.items;
    for (; merge != NO_INDEX && count < MIN(blocks[merge].predecessor_count, MERGE_WAY_LIMIT); count++) {
        uint32_t from = analysis->graph.predecessors[blocks[merge].first_predecessor + count];
        ways[count] =
            (struct way_in){.value = values_incoming(&analysis->values, object, from), .at = blocks[from].end - 1};
    }
    return count;
}

/*
 * An object that comes from one of several paths, and is used with no test of its class, is of a class that all of them
 * share. So any one of those paths tells what it has at an offset.
 */
static struct content content_of(const struct object_types *types, struct value object, int64_t offset, uint32_t at,
                                 int depth)
{
    struct content content = content_by_evidence(types, object, offset, at);
    struct way_in ways[MERGE_WAY_LIMIT];
    size_t count = depth == MERGE_DEPTH_LIMIT || content.was_tested ? 0 : find_ways_in(types->analysis, object, ways);
    for (size_t i = 0; i < count && !content.found.field && !(content.element && *content.element); i++) {
        struct value incoming = ways[i].value;
        /* A pointer that steps through an array is no reference. */
        if (incoming.id == object.id || (incoming.offset && incoming.id != VALUE_CONSTANT))
            continue;
        struct content other = content_of(types, object_of(types->analysis, incoming), offset, ways[i].at, depth + 1);
        content.found = content.element ? content.found : other.found;
        content.element = other.element ? other.element : content.element;
    }
    return content;
}

const char *object_types_array(const struct object_types *types, struct value object, uint32_t at)
{
    return content_of(types, object, 0, at, 0).element;
}

struct found_field object_types_field(const struct object_types *types, struct value object, int64_t offset,
                                      uint32_t at)
{
    return content_of(types, object, offset, at, 0).found;
}

void object_types_free(struct object_types *types)
{
    map_free(&types->by_value);
    arena_free(&types->arena);
}
