/*
 * HotSpot: fields, lengths and elements. The bytecode that the JVM gives for an instruction is often its neighbour's,
 * so it is believed only where the access fits it. That, and the exact bytecodes of traps, tell what each object is;
 * then the object's layout names every access to it.
 */
#include "analyze/idioms/hotspot/object_header.h"
#include "analyze/idioms/hotspot/object_types.h"
#include "base/text.h"

/* A class's static fields follow those of its java.lang.Class. */
enum { FIRST_STATIC_OFFSET = 0x60 };

struct search {
    struct insight *insight;
    const struct runtime *runtime;
    struct object_header header;
    struct object_types types;
    struct map statics; /* From a constant and an offset to a detail. */
};

/* "a.Class.name;DESCRIPTOR", taken apart. */
struct field_reference {
    const char *owner, *name, *descriptor;
    size_t owner_length, name_length;
};

static struct field_reference field_reference_of(const char *detail)
{
    size_t end = strcspn(detail, ";"), dot = end;
    while (dot && detail[dot - 1] != '.')
        dot--;
    return (struct field_reference){detail, detail + dot, detail + end + (detail[end] != 0), dot - (dot > 0),
                                    end - dot};
}

/* The class that a bytecode names, or whose member it names. A hidden class calls itself by a name without its suffix.
 */
static const struct class_layout *class_named_by(const struct search *search, const struct line_frame *frame)
{
    const char *name = frame->detail, *method = search->insight->study->lines.methods.items[frame->method].name;
    if (!name)
        return NULL;
    size_t length = strchr(name, ';') ? field_reference_of(name).owner_length : strcspn(name, ":");
    if (strncmp(method, name, length) == 0 && method[length] == '/')
        return runtime_class(search->runtime, method, strcspn(method, ":"));
    return runtime_class(search->runtime, name, length);
}

static bool fits(const struct memory_operand *memory, const char *descriptor)
{
    if (*descriptor == 'L' || *descriptor == '[')
        return memory->size == 4 || memory->size == 8;
    return !*descriptor || memory->size <= (strchr("ZB", *descriptor)   ? 1
                                            : strchr("CS", *descriptor) ? 2
                                            : strchr("IF", *descriptor) ? 4
                                                                        : 8);
}

static bool is_on_elements(const char *bytecode)
{
    return text_equal(bytecode + 1, "aload") || text_equal(bytecode + 1, "astore");
}

static bool is_heap_access(const struct insight *insight, uint32_t index)
{
    return operation_accesses_memory(&insight->operations[index]) && !operands_of(insight, index)->is_on_stack &&
           !accesses_thread(insight, index) && !insight->each[index].accesses_class &&
           !insight->operations[index].memory.is_pc_relative &&
           !(insight->each[index].kinds & (JVM_MACHINERY | NOTE_BIT(NOTE_TYPE_CHECK)));
}

static bool may_be_length(const struct search *search, uint32_t index, struct address address)
{
    const struct memory_operand *memory = &search->insight->operations[index].memory;
    return !address.index.id && address.offset == search->header.length_offset && memory->size == 4 && !memory->writes;
}

/* A trap's bytecode is exact, so a null check says what its object was about to be used as. */
static void learn_from_null_check(struct search *search, uint32_t index)
{
    const struct insight *insight = search->insight;
    uint32_t start = insight->each[index].fault_handler, comparison = comparison_of(insight, index);
    struct value object = start == NO_INDEX ? (struct value){0} : address_of(insight, index).object;
    if (start == NO_INDEX && comparison != NO_INDEX && insight->operations[index].condition == IF_EQUAL) {
        start = side_start(insight, index, TAKEN);
        object = object_of(insight, operands_of(insight, comparison)->inputs[0]);
    }
    uint32_t end = path_end(insight, start);
    bool is_null_check =
        text_equal(trap_reason(insight, end), "null_check") || GOES_TO(insight, end, "throw_null_pointer");
    const struct line_frame *frame = is_null_check ? insight_frame(insight, end) : NULL;
    if (!frame || !frame->bytecode)
        return;
    /* An aastore checks the value that it stores, too. */
    if (text_equal(frame->bytecode, "arraylength") ||
        (is_on_elements(frame->bytecode) && !text_equal(frame->bytecode, "aastore")))
        object_types_add(&search->types, object, index, (struct object_type){.element = ""});
    if (text_ends_with(frame->bytecode, "field") || text_equal(frame->bytecode, "invokevirtual") ||
        text_equal(frame->bytecode, "invokespecial"))
        object_types_add(&search->types, object, index, (struct object_type){class_named_by(search, frame)});
}

static void learn_from_cast(struct search *search, uint32_t branch)
{
    const struct insight *insight = search->insight;
    uint32_t end = path_end(insight, side_start(insight, branch, TAKEN)),
             passed = side_start(insight, branch, FALLS_THROUGH);
    const struct line_frame *frame = trap_reason(insight, end) ? insight_frame(insight, end) : NULL;
    if (frame && passed != NO_INDEX &&
        (text_equal(frame->bytecode, "checkcast") || text_equal(frame->bytecode, "invokevirtual")) &&
        insight->operations[branch].condition == IF_DIFFERENT && insight_block(insight, passed)->predecessor_count == 1)
        object_types_add(&search->types, insight->each[branch].object, passed,
                         (struct object_type){class_named_by(search, frame)});
}

static void learn_from_allocation(struct search *search, uint32_t call)
{
    const struct line_frame *frame = insight_frame(search->insight, call);
    bool is_array = GOES_TO(search->insight, call, "array");
    if (is_array || (frame && text_equal(frame->bytecode, "new")))
        object_types_add(&search->types, search->insight->each[call].object, NO_INDEX,
                         (struct object_type){is_array ? NULL : class_named_by(search, frame), is_array ? "" : NULL});
}

static void learn_from_range_check(struct search *search, uint32_t branch)
{
    const struct insight *insight = search->insight;
    uint32_t comparison = comparison_of(insight, branch), end = path_end(insight, side_start(insight, branch, TAKEN));
    const struct line_frame *frame = end == NO_INDEX ? NULL : insight_frame(insight, end);
    if (comparison == NO_INDEX || !frame || !frame->bytecode || !is_on_elements(frame->bytecode))
        return;
    /* The index may be a field at the same offset, so go by which side must be the greater. */
    const struct operation *compare = &insight->operations[comparison];
    bool fails_above = insight->operations[branch].condition == IF_UNSIGNED_ABOVE;
    if (fails_above ? compare->has_constant : compare->memory.reads && !compare->has_constant)
        return;
    uint32_t load = reader_for(insight, comparison, fails_above);
    if (load != NO_INDEX && may_be_length(search, load, address_of(insight, load)))
        object_types_add(&search->types, address_of(insight, load).object, load, (struct object_type){.element = ""});
}

static bool agrees_in_direction(const struct operation *operation, const char *bytecode)
{
    return *bytecode == 'p' ? operation->memory.writes : operation->memory.reads;
}

static void learn_from_bytecode(struct search *search, uint32_t index, const struct line_frame *frame)
{
    const struct operation *operation = &search->insight->operations[index];
    struct address address = address_of(search->insight, index);
    if (is_on_elements(frame->bytecode) && address.index.id && address.offset > search->header.length_offset)
        object_types_add(&search->types, address.object, index, (struct object_type){.element = ""});
    if (text_equal(frame->bytecode, "arraylength") && may_be_length(search, index, address))
        object_types_add(&search->types, address.object, index, (struct object_type){.element = ""});
    if (!frame->detail || address.index.id || !agrees_in_direction(operation, frame->bytecode))
        return;
    struct field_reference reference = field_reference_of(frame->detail);
    if (text_ends_with(frame->bytecode + 1, "tstatic") && address.object.id == VALUE_CONSTANT &&
        address.offset >= FIRST_STATIC_OFFSET && fits(&operation->memory, reference.descriptor))
        map_set_pointer(&search->statics, (uint32_t)address.object.offset, (uint64_t)address.offset, frame->detail);
    const struct class_layout *owner = class_named_by(search, frame);
    struct found_field found = class_find_field(search->runtime, owner, 0, reference.name, reference.name_length);
    if (text_ends_with(frame->bytecode, "field") && found.field && found.field->offset == address.offset &&
        fits(&operation->memory, found.field->descriptor))
        object_types_add(&search->types, address.object, index, (struct object_type){owner});
}

static void note_field(struct search *search, uint32_t index, struct field_reference field)
{
    struct insight *insight = search->insight;
    const char *simple = field.owner + field.owner_length;
    while (simple > field.owner && simple[-1] != '.')
        simple--;
    int length = (int)(field.owner + field.owner_length - simple);
    insight_note(insight, index, NOTE_FIELD,
                 arena_format(&insight->arena, "field %.*s%s%.*s", length, simple, length ? "." : "",
                              (int)field.name_length, field.name));
    if (insight->operations[index].verb == VERB_COPY)
        object_types_declare(&search->types, operands_of(insight, index)->result, field.descriptor);
}

static void note_element(struct search *search, uint32_t index, const char *element)
{
    insight_note(search->insight, index, NOTE_ARRAY_ELEMENT, NULL);
    if (search->insight->operations[index].verb == VERB_COPY && !search->insight->operations[index].vector_bits)
        object_types_declare(&search->types, operands_of(search->insight, index)->result, element);
}

/* An imported listing has no layouts. A range of instructions ends with the one that its bytecode was given for. */
static bool ends_field_bytecode(const struct search *search, uint32_t index, const struct line_frame *frame)
{
    const struct insight *insight = search->insight;
    if (search->runtime || !frame || !frame->bytecode || !frame->detail || !text_ends_with(frame->bytecode, "field") ||
        !agrees_in_direction(&insight->operations[index], frame->bytecode))
        return false;
    for (uint32_t next = index + 1; next < insight_block(insight, index)->end && insight_frame(insight, next) == frame;
         next++)
        if (is_heap_access(insight, next))
            return false;
    return true;
}

static void name_access(struct search *search, uint32_t index)
{
    struct insight *insight = search->insight;
    const struct memory_operand *memory = &insight->operations[index].memory;
    struct address address = address_of(insight, index);
    const char *element = object_types_array(&search->types, address.object, address.index.id ? NO_INDEX : index);
    if (address.index.id) {
        if (element)
            note_element(search, index, element);
        return;
    }
    struct found_field found = object_types_field(&search->types, address.object, address.offset, index);
    const char *detail =
        address.object.id != VALUE_CONSTANT
            ? NULL
            : map_get_pointer(&search->statics, (uint32_t)address.object.offset, (uint64_t)address.offset);
    const struct line_frame *frame = insight_frame(insight, index);
    if (element && *element)
        found.field = NULL;
    if (found.field && fits(memory, found.field->descriptor))
        note_field(search, index,
                   (struct field_reference){found.owner->name, found.field->name, found.field->descriptor,
                                            strlen(found.owner->name), strlen(found.field->name)});
    else if (element && may_be_length(search, index, address))
        insight_note(insight, index, NOTE_ARRAY_LENGTH, NULL);
    else if (element && address.offset > search->header.length_offset)
        note_element(search, index, element);
    else if (detail || (address.offset >= search->header.length_offset && ends_field_bytecode(search, index, frame)))
        note_field(search, index, field_reference_of(detail ? detail : frame->detail));
}

/* Where a check has failed before, its slow side throws in place, so it is known only by the length. */
static void find_checks_that_throw(struct insight *insight, uint32_t branch)
{
    uint32_t comparison = comparison_of(insight, branch);
    const struct line_frame *frame = insight_frame(insight, branch);
    if (comparison == NO_INDEX || insight->operations[comparison].verb != VERB_COMPARE || insight->each[branch].kinds ||
        !is_unsigned(insight, branch) || !frame || !frame->bytecode || !is_on_elements(frame->bytecode))
        return;
    uint32_t load = reader_for(insight, comparison, 1);
    if (load != NO_INDEX && insight->each[load].kinds & NOTE_BIT(NOTE_ARRAY_LENGTH))
        mark_decision(insight, branch, (struct mark){NOTE_RANGE_CHECK});
}

void find_heap_accesses(struct insight *insight)
{
    const struct runtime *runtime = insight->study->code->runtime;
    struct search search = {insight, runtime, object_header_of(runtime), {insight}};
    struct block_range all = {insight->graph.by_rank, insight->graph.by_rank + insight->graph.blocks.count};
    object_types_declare_arguments(&search.types);
    each_instruction_in (i, insight, all) {
        if (insight->each[i].kinds & NOTE_BIT(NOTE_NULL_CHECK))
            learn_from_null_check(&search, i);
        if (insight->each[i].kinds & NOTE_BIT(NOTE_RANGE_CHECK) && is_branch(insight, i))
            learn_from_range_check(&search, i);
        if (insight->each[i].object.id && is_branch(insight, i))
            learn_from_cast(&search, i);
        else if (insight->each[i].object.id)
            learn_from_allocation(&search, i);
    }
    each_instruction_in (i, insight, all) {
        const struct line_frame *frame = is_heap_access(insight, i) ? insight_frame(insight, i) : NULL;
        if (frame && frame->bytecode)
            learn_from_bytecode(&search, i, frame);
    }
    each_instruction_in (i, insight, all) {
        if (is_heap_access(insight, i))
            name_access(&search, i);
        find_checks_that_throw(insight, i);
    }
    object_types_free(&search.types);
    map_free(&search.statics);
}
