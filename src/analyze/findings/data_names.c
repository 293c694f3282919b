#include "analyze/findings/data_names.h"

#include "analyze/idioms/common/patterns.h"
#include "base/text.h"

enum { TRACE_LIMIT = 8, MOST_WAYS = 3 };

/* Where an address comes from: the instruction that first had it, and how far it has moved since. */
struct origin {
    uint32_t instruction;
    struct value root; /* This is the value itself, also if it came from a caller. It is VALUE_NONE if not known. */
    int64_t distance;
    bool comes_round; /* It has none of its own, but is a value that is being followed already. */
};

static const char *note_text(const struct code_analysis *analysis, uint32_t index, enum note_kind kind)
{
    for (const struct note *note = analysis->facts[index].notes; note; note = note->next)
        if (note->kind == kind)
            return note->text;
    return NULL;
}

static const char *field_name(const struct code_analysis *analysis, uint32_t index)
{
    const char *text = note_text(analysis, index, NOTE_FIELD);
    return text && text_starts_with(text, "field ") ? text + strlen("field ") : NULL;
}

/* A constant has no definer, so this looks for an instruction with a name that gives the same. */
static uint32_t named_constant(const struct code_analysis *analysis, struct value value)
{
    for (uint32_t i = 0; i < analysis->count; i++)
        if (analysis->facts[i].kinds & NOTE_BIT(NOTE_SYMBOL) && analysis->operations[i].verb == VERB_ADDRESS &&
            values_equal(operands_of(analysis, i)->result, value))
            return i;
    return NO_INDEX;
}

/* These are the merged values that the search has come through, the latest first. */
struct trail {
    uint32_t id, depth;
    const struct trail *earlier;
};

static struct origin origin_of(const struct code_analysis *analysis, struct value value, int64_t distance,
                               const struct trail *trail);

/* All ways in must agree, but for those that come round a loop with the same value. */
static struct origin origin_of_merge(const struct code_analysis *analysis, struct value value, int64_t distance,
                                     const struct trail *trail)
{
    uint32_t merge = values_merge_block(&analysis->values, value);
    const struct block *block = merge == NO_INDEX ? NULL : &analysis->graph.blocks.items[merge];
    if (!block)
        return (struct origin){.instruction = NO_INDEX,
                               .root = value_entry_register(value) == NO_REGISTER ? (struct value){0} : value};
    if (!block->predecessor_count || block->predecessor_count > MOST_WAYS)
        return (struct origin){.instruction = NO_INDEX};
    struct origin found = {.instruction = NO_INDEX, .comes_round = true};
    for (uint32_t i = 0; i < block->predecessor_count; i++) {
        uint32_t from = analysis->graph.predecessors[block->first_predecessor + i];
        struct origin way = origin_of(analysis, values_incoming(&analysis->values, value, from), distance, trail);
        if (way.comes_round)
            continue;
        if (!way.root.id || (!found.comes_round && !values_equal(way.root, found.root)))
            return (struct origin){.instruction = NO_INDEX};
        found = way;
    }
    return found;
}

/* Follows a value back through additions and merges. */
static struct origin origin_of(const struct code_analysis *analysis, struct value value, int64_t distance,
                               const struct trail *trail)
{
    if (value.id == VALUE_CONSTANT) {
        struct value reached = {.id = VALUE_CONSTANT,
                                .offset = (int32_t)(uint32_t)((uint64_t)distance + (uint32_t)value.offset)};
        return named_constant(analysis, reached) != NO_INDEX
                   ? (struct origin){.instruction = named_constant(analysis, reached), .root = reached}
                   : (struct origin){
                         .instruction = named_constant(analysis, value), .root = value, .distance = distance};
    }
    distance += value.offset;
    value = code_is_hotspots(analysis->decoded->code) ? object_of(analysis, value) : (struct value){.id = value.id};
    for (const struct trail *earlier = trail; earlier; earlier = earlier->earlier)
        if (earlier->id == value.id)
            return (struct origin){.instruction = NO_INDEX, .comes_round = true};
    struct trail here = {.id = value.id, .depth = trail ? trail->depth + 1 : 0, .earlier = trail};
    if (!value.id || here.depth == TRACE_LIMIT)
        return (struct origin){.instruction = NO_INDEX};
    uint32_t definer = values_definer(&analysis->values, value);
    if (definer == NO_INDEX)
        return origin_of_merge(analysis, value, distance, &here);
    const struct operation *operation = &analysis->operations[definer];
    if (operation->verb != VERB_ADDRESS)
        return operation->verb == VERB_COPY
                   ? (struct origin){.instruction = definer, .root = value, .distance = distance}
                   : (struct origin){.instruction = NO_INDEX};
    distance += operation->memory.displacement;
    struct origin origin = origin_of(analysis, operands_of(analysis, definer)->base, distance, &here);
    return !origin.root.id && !origin.comes_round && operation->memory.scale == 1
               ? origin_of(analysis, operands_of(analysis, definer)->index, distance, &here)
               : origin;
}

static const char *java_object_name(struct arena *arena, const struct code_analysis *analysis, struct value object,
                                    int depth)
{
    uint32_t load = origin_of(analysis, object, 0, NULL).instruction;
    if (load == NO_INDEX)
        return NULL;
    if (field_name(analysis, load))
        return field_name(analysis, load);
    const char *outer = analysis->facts[load].kinds & NOTE_BIT(NOTE_ARRAY_ELEMENT) && depth < TRACE_LIMIT
                            ? java_object_name(arena, analysis, address_of(analysis, load).object, depth + 1)
                            : NULL;
    return outer ? arena_format(arena, "%s[]", outer) : NULL;
}

static const char *java_name(struct arena *arena, const struct code_analysis *analysis, uint32_t index)
{
    note_set kinds = analysis->facts[index].kinds;
    if (field_name(analysis, index))
        return arena_format(arena, "the field %s", field_name(analysis, index));
    const char *object = java_object_name(arena, analysis, address_of(analysis, index).object, 0);
    bool is_nested = object && text_ends_with(object, "[]");
    int length = object ? (int)(strlen(object) - 2 * (size_t)is_nested) : 0;
    if (kinds & (NOTE_BIT(NOTE_ARRAY_ELEMENT) | NOTE_BIT(NOTE_ARRAY_LENGTH)))
        return !object ? "an array"
                       : arena_format(arena, is_nested ? "the rows of %.*s" : "the array %.*s", length, object);
    if (kinds & NOTE_BIT(NOTE_TYPE_CHECK))
        return !object ? "an object's header" : arena_format(arena, "the objects in %.*s", length, object);
    return NULL;
}

/* An address from which the code goes backwards may be the end of the variable before the one that it names. */
static const char *native_name(struct arena *arena, const struct code_analysis *analysis, uint32_t index)
{
    const struct memory_operand *memory = &analysis->operations[index].memory;
    const struct operands *operands = operands_of(analysis, index);
    if (note_text(analysis, index, NOTE_SYMBOL))
        return arena_format(arena, "the variable %s", note_text(analysis, index, NOTE_SYMBOL));
    struct origin origin = origin_of(analysis, operands->base, memory->displacement, NULL);
    if ((origin.instruction == NO_INDEX || !note_text(analysis, origin.instruction, NOTE_SYMBOL)) && memory->scale == 1)
        origin = origin_of(analysis, operands->index, memory->displacement, NULL);
    const char *symbol = origin.instruction == NO_INDEX ? NULL : note_text(analysis, origin.instruction, NOTE_SYMBOL);
    if (symbol && analysis->operations[origin.instruction].verb == VERB_COPY)
        return arena_format(arena, "the memory that %s points to", symbol);
    const char *plus = symbol ? strstr(symbol, "+0x") : NULL;
    if (!symbol || origin.distance + (plus ? strtoll(plus + 1, NULL, 16) : 0) < 0)
        return NULL;
    return arena_format(arena, "the variable %.*s", (int)(plus ? (size_t)(plus - symbol) : strlen(symbol)), symbol);
}

const char *data_name(struct arena *arena, const struct code_analysis *analysis, uint32_t index)
{
    if (!analysis->has_values)
        return NULL;
    return code_is_hotspots(analysis->decoded->code) ? java_name(arena, analysis, index)
                                                     : native_name(arena, analysis, index);
}

/* Constants that lie closer than this may be places in one array. */
enum { LEAST_APART = 256 };

bool data_is_apart(const struct code_analysis *analysis, uint32_t a, uint32_t b)
{
    struct origin first = origin_of(analysis, address_of(analysis, a).object, 0, NULL),
                  second = origin_of(analysis, address_of(analysis, b).object, 0, NULL);
    if (!first.root.id || !second.root.id)
        return false;
    if (first.root.id == VALUE_CONSTANT && second.root.id == VALUE_CONSTANT)
        return llabs((int64_t)first.root.offset - second.root.offset) >= LEAST_APART;
    if (first.instruction == NO_INDEX || second.instruction == NO_INDEX || first.root.id == second.root.id)
        return first.root.id != second.root.id;
    /* Two loads of one pointer give the same array. */
    struct address from = address_of(analysis, first.instruction), other = address_of(analysis, second.instruction);
    return !values_equal(from.object, other.object) || from.offset != other.offset ||
           !values_equal(from.index, other.index);
}
