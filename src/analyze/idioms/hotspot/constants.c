/* Names the classes and objects that HotSpot's code has as constants, and the static fields that it reaches by them. */
#include "analyze/idioms/common/noting.h"
#include "analyze/idioms/common/patterns.h"
#include "analyze/idioms/hotspot/finders.h"
#include "analyze/idioms/hotspot/object_header.h"

enum { USE_REACH = 4 };

static const char *simple_name(const char *name)
{
    const char *simple = name;
    for (const char *at = name; *at && *at != '/'; at++)
        simple = *at == '.' ? at + 1 : simple;
    return simple;
}

/* A compressed class is a small number like any other, so it is believed only where a class is called for. */
static bool needs_class(const struct code_analysis *analysis, uint32_t index)
{
    note_set kinds = NOTE_BIT(NOTE_TYPE_CHECK) | NOTE_BIT(NOTE_INLINE_CACHE) | NOTE_BIT(NOTE_ALLOCATION);
    const struct operation *operation = &analysis->operations[index];
    if (operation->verb == VERB_STORE)
        return analysis->facts[index].kinds & NOTE_BIT(NOTE_ALLOCATION) &&
               operation->memory.displacement <= CLASS_OFFSET;
    if (operation->verb == VERB_COMPARE)
        return analysis->facts[index].kinds & NOTE_BIT(NOTE_TYPE_CHECK);
    for (uint32_t user = index + 1; user < MIN(index + 1 + USE_REACH, analysis_block(analysis, index)->end); user++) {
        const struct operation *use = &analysis->operations[user];
        bool is_of_class =
            use->verb == VERB_STORE ? use->memory.displacement <= CLASS_OFFSET : use->verb == VERB_COMPARE;
        if ((use->inputs[0] == operation->result || use->inputs[1] == operation->result) &&
            operation->result != NO_REGISTER)
            return is_of_class && analysis->facts[user].kinds & kinds;
    }
    return false;
}

static void name_static_field(struct code_analysis *analysis, uint32_t index, const struct map *classes)
{
    struct address address =
        operation_accesses_memory(&analysis->operations[index]) ? address_of(analysis, index) : (struct address){0};
    const char *name = address.object.id == VALUE_CONSTANT && !address.index.id
                           ? map_get_pointer(classes, (uint32_t)address.object.offset, 0)
                           : NULL;
    const struct class_layout *layout =
        name ? runtime_class(analysis->decoded->code->runtime, name, strlen(name)) : NULL;
    for (size_t i = 0; layout && i < layout->static_field_count; i++)
        if (layout->static_fields[i].offset == address.offset)
            analysis_add_note(
                analysis, index, NOTE_FIELD,
                arena_format(&analysis->arena, "field %s.%s", simple_name(name), layout->static_fields[i].name));
}

void find_constants(struct code_analysis *analysis)
{
    static const char *const forms[REMARK_KIND_COUNT] = {[REMARK_CLASS] = "class %s",
                                                         [REMARK_NARROW_CLASS] = "class %s",
                                                         [REMARK_OBJECT] = "constant %s",
                                                         [REMARK_CLASS_OBJECT] = "%s.class"};
    const disassembly *instructions = &analysis->decoded->instructions;
    AUTO(map_free) struct map classes = {0};
    vector_each (remark, &analysis->decoded->remarks) {
        uint32_t index = (uint32_t)disassembly_find(instructions, remark->offset);
        if (!forms[remark->kind] || index == analysis->count || instructions->items[index].offset != remark->offset ||
            (remark->kind == REMARK_NARROW_CLASS && !needs_class(analysis, index)))
            continue;
        analysis_add_note(analysis, index, NOTE_CONSTANT,
                          arena_format(&analysis->arena, forms[remark->kind], simple_name(remark->text)));
        struct value result = operands_of(analysis, index)->result;
        if (remark->kind == REMARK_CLASS_OBJECT && result.id == VALUE_CONSTANT)
            map_set_pointer(&classes, (uint32_t)result.offset, 0, remark->text);
    }
    for (uint32_t i = 0; classes.count && i < analysis->count; i++)
        name_static_field(analysis, i, &classes);
}
