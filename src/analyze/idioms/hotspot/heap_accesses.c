/*
 * Names HotSpot's accesses to fields, array lengths and elements. The bytecode that the JVM gives for an instruction is
 * often its neighbour's, so it is believed only where the access fits it. Those bytecodes, and the exact ones of traps,
 * tell the class of each object. The class's layout then names every access to that object.
 */
#include "analyze/idioms/common/noting.h"
#include "analyze/idioms/hotspot/finders.h"
#include "analyze/idioms/hotspot/object_header.h"
#include "analyze/idioms/hotspot/object_types.h"
#include "base/text.h"

/* A class's static fields follow those of its java.lang.Class. */
enum { FIRST_STATIC_OFFSET = 0x60 };

struct heap_search {
    struct code_analysis *analysis;
    const struct runtime *runtime;
    struct object_header header;
    struct object_types types;
    struct map statics; /* This maps a class's address and an offset to the `detail` of a static field. */
};

/* These are the parts of a text such as "a.Class.name;DESCRIPTOR". */
struct field_reference {
    const char *owner, *name, *descriptor;
    size_t owner_length, name_length;
};

static struct field_reference field_reference_of(const char *detail)
{
    size_t end = strcspn(detail, ";"), dot = end;
    while (dot && detail[dot - 1] != '.')
        dot--;
    return (struct field_reference){.owner = detail,
                                    .name = detail + dot,
                                    .descriptor = detail + end + (detail[end] != 0),
                                    .owner_length = dot - (dot > 0),
                                    .name_length = end - dot};
}

/*
 * Returns the class that a bytecode names, or whose member it names, or NULL. A hidden class refers to itself by its
 * name without the suffix.
 */
static const struct class_layout *class_named_by(const struct heap_search *search, const struct line_frame *frame)
{
    const char *name = frame->detail, *method = search->analysis->decoded->lines->methods.items[frame->method].name;
    if (!name)
        return NULL;
    size_t length = strchr(name, ';') ? field_reference_of(name).owner_length : strcspn(name, ":");
    if (strncmp(method, name, length) == 0 && method[length] == '/')
        return runtime_class(search->runtime, method, strcspn(method, ":"));
    return runtime_class(search->runtime, name, length);
}

static bool fits_descriptor(const struct memory_operand *memory, const char *descriptor)
{
    if (*descriptor == 'L' || *descriptor == '[')
        return memory->size == 4 || memory->size == 8;
    return !*descriptor || memory->size <= (strchr("ZB", *descriptor)   ? 1
                                            : strchr("CS", *descriptor) ? 2
                                            : strchr("IF", *descriptor) ? 4
                                                                        : 8);
}

static bool is_element_bytecode(const char *bytecode)
{
    return text_equal(bytecode + 1, "aload") || text_equal(bytecode + 1, "astore");
}

static bool is_heap_access(const struct code_analysis *analysis, uint32_t index)
{
    return operation_accesses_memory(&analysis->operations[index]) && !operands_of(analysis, index)->is_on_stack &&
           !accesses_thread(analysis, index) && !analysis->facts[index].accesses_class &&
           !analysis->operations[index].memory.is_pc_relative &&
           !(analysis->facts[index].kinds & (JVM_MACHINERY | NOTE_BIT(NOTE_TYPE_CHECK)));
}

static bool may_be_length(const struct heap_search *search, uint32_t index, struct address address)
{
    const struct memory_operand *memory = &search->analysis->operations[index].memory;
    return !address.index.id && address.offset == search->header.length_offset && memory->size == 4 && !memory->writes;
}

/* A trap's bytecode is exact, so a null check says what its object was about to be used as. */
static void learn_from_null_check(struct heap_search *search, uint32_t index)
{
    const struct code_analysis *analysis = search->analysis;
    uint32_t start = analysis->facts[index].fault_handler, comparison = comparison_of(analysis, index);
    struct value object = start == NO_INDEX ? (struct value){0} : address_of(analysis, index).object;
    if (start == NO_INDEX && comparison != NO_INDEX && analysis->operations[index].condition == IF_EQUAL) {
        start = side_start(analysis, index, TAKEN);
        object = object_of(analysis, operands_of(analysis, comparison)->inputs[0]);
    }
    uint32_t end = path_end(analysis, start);
    bool is_null_check =
        text_equal(trap_reason(analysis, end), "null_check") || GOES_TO(analysis, end, "throw_null_pointer");
    const struct line_frame *frame = is_null_check ? analysis_frame(analysis, end) : NULL;
    if (!frame || !frame->bytecode)
        return;
    /* An aastore checks the value that it stores, too. */
    if (text_equal(frame->bytecode, "arraylength") ||
        (is_element_bytecode(frame->bytecode) && !text_equal(frame->bytecode, "aastore")))
        object_types_add(&search->types, object, index, (struct object_type){.element = ""});
    if (text_ends_with(frame->bytecode, "field") || text_equal(frame->bytecode, "invokevirtual") ||
        text_equal(frame->bytecode, "invokespecial"))
        object_types_add(&search->types, object, index, (struct object_type){.layout = class_named_by(search, frame)});
}

static void learn_from_cast(struct heap_search *search, uint32_t branch)
{
    const struct code_analysis *analysis = search->analysis;
    uint32_t end = path_end(analysis, side_start(analysis, branch, TAKEN)),
             passed = side_start(analysis, branch, FALLS_THROUGH);
    const struct line_frame *frame = trap_reason(analysis, end) ? analysis_frame(analysis, end) : NULL;
    if (frame && passed != NO_INDEX &&
        (text_equal(frame->bytecode, "checkcast") || text_equal(frame->bytecode, "invokevirtual")) &&
        analysis->operations[branch].condition == IF_DIFFERENT &&
        analysis_block(analysis, passed)->predecessor_count == 1)
        object_types_add(&search->types, analysis->facts[branch].object, passed,
                         (struct object_type){.layout = class_named_by(search, frame)});
}

static void learn_from_allocation(struct heap_search *search, uint32_t call)
{
    const struct line_frame *frame = analysis_frame(search->analysis, call);
    bool is_array = GOES_TO(search->analysis, call, "array");
    if (is_array || (frame && text_equal(frame->bytecode, "new")))
        object_types_add(&search->types, search->analysis->facts[call].object, NO_INDEX,
                         (struct object_type){.layout = is_array ? NULL : class_named_by(search, frame),
                                              .element = is_array ? "" : NULL});
}

static void learn_from_range_check(struct heap_search *search, uint32_t branch)
{
    const struct code_analysis *analysis = search->analysis;
    uint32_t comparison = comparison_of(analysis, branch),
             end = path_end(analysis, side_start(analysis, branch, TAKEN));
    const struct line_frame *frame = end == NO_INDEX ? NULL : analysis_frame(analysis, end);
    if (comparison == NO_INDEX || !frame || !frame->bytecode || !is_element_bytecode(frame->bytecode))
        return;
    /* The index may be a field at the length's offset, so take the operand that must be the greater. */
    const struct operation *compare = &analysis->operations[comparison];
    bool fails_above = analysis->operations[branch].condition == IF_UNSIGNED_ABOVE;
    if (fails_above ? compare->has_constant : compare->memory.reads && !compare->has_constant)
        return;
    uint32_t load = load_of_input(analysis, comparison, fails_above);
    if (load != NO_INDEX && may_be_length(search, load, address_of(analysis, load)))
        object_types_add(&search->types, address_of(analysis, load).object, load, (struct object_type){.element = ""});
}

static bool agrees_in_direction(const struct operation *operation, const char *bytecode)
{
    return *bytecode == 'p' ? operation->memory.writes : operation->memory.reads;
}

static bool is_other_static(const struct class_layout *owner, struct field_reference field, int64_t offset)
{
    for (size_t i = 0; owner && i < owner->static_field_count; i++) {
        const struct class_field *known = &owner->static_fields[i];
        bool has_name = strlen(known->name) == field.name_length && !memcmp(known->name, field.name, field.name_length);
        if (has_name != (known->offset == offset))
            return true;
    }
    return false;
}

static void learn_from_bytecode(struct heap_search *search, uint32_t index, const struct line_frame *frame)
{
    const struct operation *operation = &search->analysis->operations[index];
    struct address address = address_of(search->analysis, index);
    if (is_element_bytecode(frame->bytecode) && address.index.id && address.offset > search->header.length_offset)
        object_types_add(&search->types, address.object, index, (struct object_type){.element = ""});
    if (text_equal(frame->bytecode, "arraylength") && may_be_length(search, index, address))
        object_types_add(&search->types, address.object, index, (struct object_type){.element = ""});
    if (!frame->detail || address.index.id || !agrees_in_direction(operation, frame->bytecode))
        return;
    struct field_reference reference = field_reference_of(frame->detail);
    const struct class_layout *owner = class_named_by(search, frame);
    if (text_ends_with(frame->bytecode + 1, "tstatic") && address.object.id == VALUE_CONSTANT &&
        address.offset >= FIRST_STATIC_OFFSET && fits_descriptor(&operation->memory, reference.descriptor) &&
        !is_other_static(owner, reference, address.offset))
        map_set_pointer(&search->statics, (uint32_t)address.object.offset, (uint64_t)address.offset, frame->detail);
    struct found_field found = class_find_field(search->runtime, owner, 0, reference.name, reference.name_length);
    if (text_ends_with(frame->bytecode, "field") && found.field && found.field->offset == address.offset &&
        fits_descriptor(&operation->memory, found.field->descriptor))
        object_types_add(&search->types, address.object, index, (struct object_type){.layout = owner});
}

static void note_field(struct heap_search *search, uint32_t index, struct field_reference field)
{
    struct code_analysis *analysis = search->analysis;
    const char *simple = field.owner + field.owner_length;
    while (simple > field.owner && simple[-1] != '.')
        simple--;
    int length = (int)(field.owner + field.owner_length - simple);
    analysis_add_note(analysis, index, NOTE_FIELD,
                      arena_format(&analysis->arena, "field %.*s%s%.*s", length, simple, length ? "." : "",
                                   (int)field.name_length, field.name));
    if (analysis->operations[index].verb == VERB_COPY)
        object_types_declare(&search->types, operands_of(analysis, index)->result, field.descriptor);
}

static void note_element(struct heap_search *search, uint32_t index, const char *element)
{
    analysis_add_note(search->analysis, index, NOTE_ARRAY_ELEMENT, NULL);
    if (search->analysis->operations[index].verb == VERB_COPY && !search->analysis->operations[index].vector_bits)
        object_types_declare(&search->types, operands_of(search->analysis, index)->result, element);
}

/*
 * An imported listing has no layouts, so the bytecode has to do. Of the instructions that share a bytecode, the last
 * access is the one that it was given for.
 */
static bool ends_field_bytecode(const struct heap_search *search, uint32_t index, const struct line_frame *frame)
{
    const struct code_analysis *analysis = search->analysis;
    if (search->runtime || !frame || !frame->bytecode || !frame->detail || !text_ends_with(frame->bytecode, "field") ||
        !agrees_in_direction(&analysis->operations[index], frame->bytecode))
        return false;
    for (uint32_t next = index + 1;
         next < analysis_block(analysis, index)->end && analysis_frame(analysis, next) == frame; next++)
        if (is_heap_access(analysis, next))
            return false;
    return true;
}

static void name_access(struct heap_search *search, uint32_t index)
{
    struct code_analysis *analysis = search->analysis;
    const struct memory_operand *memory = &analysis->operations[index].memory;
    struct address address = address_of(analysis, index);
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
    const struct line_frame *frame = analysis_frame(analysis, index);
    if (element && *element)
        found.field = NULL;
    if (found.field && fits_descriptor(memory, found.field->descriptor))
        note_field(search, index,
                   (struct field_reference){.owner = found.owner->name,
                                            .name = found.field->name,
                                            .descriptor = found.field->descriptor,
                                            .owner_length = strlen(found.owner->name),
                                            .name_length = strlen(found.field->name)});
    else if (element && may_be_length(search, index, address))
        analysis_add_note(analysis, index, NOTE_ARRAY_LENGTH, NULL);
    else if (element && address.offset > search->header.length_offset)
        note_element(search, index, element);
    else if (detail || (address.offset >= search->header.length_offset && ends_field_bytecode(search, index, frame)))
        note_field(search, index, field_reference_of(detail ? detail : frame->detail));
}

/* A range check that has failed before throws without a trap, so only the length that it reads gives it away. */
static void find_checks_that_throw(struct code_analysis *analysis, uint32_t branch)
{
    uint32_t comparison = comparison_of(analysis, branch);
    const struct line_frame *frame = analysis_frame(analysis, branch);
    if (comparison == NO_INDEX || analysis->operations[comparison].verb != VERB_COMPARE ||
        analysis->facts[branch].kinds || !is_unsigned(analysis, branch) || !frame || !frame->bytecode ||
        !is_element_bytecode(frame->bytecode))
        return;
    uint32_t load = load_of_input(analysis, comparison, 1);
    if (load != NO_INDEX && analysis->facts[load].kinds & NOTE_BIT(NOTE_ARRAY_LENGTH))
        note_decision(analysis, branch, (struct idiom_note){.kind = NOTE_RANGE_CHECK});
}

void find_heap_accesses(struct code_analysis *analysis)
{
    const struct runtime *runtime = analysis->decoded->code->runtime;
    struct heap_search search = {
        .analysis = analysis, .runtime = runtime, .header = object_header_of(runtime), .types = {.analysis = analysis}};
    struct block_range all = all_blocks(analysis);
    object_types_declare_arguments(&search.types);
    each_instruction_in (i, analysis, all) {
        if (analysis->facts[i].kinds & NOTE_BIT(NOTE_NULL_CHECK))
            learn_from_null_check(&search, i);
        if (analysis->facts[i].kinds & NOTE_BIT(NOTE_RANGE_CHECK) && is_branch(analysis, i))
            learn_from_range_check(&search, i);
        if (analysis->facts[i].object.id && is_branch(analysis, i))
            learn_from_cast(&search, i);
        else if (analysis->facts[i].object.id)
            learn_from_allocation(&search, i);
    }
    each_instruction_in (i, analysis, all) {
        const struct line_frame *frame = is_heap_access(analysis, i) ? analysis_frame(analysis, i) : NULL;
        if (frame && frame->bytecode)
            learn_from_bytecode(&search, i, frame);
    }
    each_instruction_in (i, analysis, all) {
        if (is_heap_access(analysis, i))
            name_access(&search, i);
        find_checks_that_throw(analysis, i);
    }
    object_types_free(&search.types);
    map_free(&search.statics);
}
