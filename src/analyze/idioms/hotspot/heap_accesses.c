/*
 * Names HotSpot's accesses to fields, array lengths and elements. The bytecode that the JVM gives for an instruction is
 * often its neighbour's, so it is believed only where the access fits it. Those bytecodes, and the exact ones of traps,
 * tell the class of each object. The class's layout then names every access to that object.
 */
#include "analyze/idioms/common/noting.h"
#include "analyze/idioms/hotspot/constant_table.h"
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
    struct map statics; /* This maps the address of a class's object and an offset to a static field's reference. */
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

/* The intrinsics of these classes check their arguments, and the traps of those checks are filed under the call. */
static bool checks_receiver(const struct line_frame *call)
{
    return !call->detail ||
           !text_matches_any(TEXT_LIST("java.lang.Class::*", "*.Unsafe::*", "java.lang.StringBu*::*"), call->detail);
}

/* Returns the size of each of the values that an access moves, of which a pair has two. */
static uint8_t part_size(const struct memory_operand *memory)
{
    return memory->is_pair ? memory->size / 2 : memory->size;
}

static bool fits_descriptor(const struct memory_operand *memory, const char *descriptor)
{
    uint8_t size = part_size(memory);
    if (*descriptor == 'L' || *descriptor == '[')
        return size == 4 || size == 8;
    return !*descriptor || size <= (strchr("ZB", *descriptor)   ? 1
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
    return !address.index.id && address.offset == search->header.length_offset && part_size(memory) == 4 &&
           !memory->writes;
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
    if (text_ends_with(frame->bytecode, "field") ||
        ((text_equal(frame->bytecode, "invokevirtual") || text_equal(frame->bytecode, "invokespecial")) &&
         checks_receiver(frame)))
        object_types_add(&search->types, object, index, (struct object_type){.layout = class_named_by(search, frame)});
}

static void learn_from_cast(struct heap_search *search, uint32_t branch)
{
    const struct code_analysis *analysis = search->analysis;
    struct value object = analysis->facts[branch].object;
    enum condition condition = analysis->operations[branch].condition;
    uint32_t end = path_end(analysis, side_start(analysis, branch, TAKEN)),
             passed = side_start(analysis, branch, condition == IF_EQUAL ? TAKEN : FALLS_THROUGH);
    object_types_add(&search->types, object, branch, (struct object_type){.was_tested = true});
    if ((condition != IF_EQUAL && condition != IF_DIFFERENT) || passed == NO_INDEX ||
        analysis_block(analysis, passed)->predecessor_count != 1)
        return;
    object_types_add_named(&search->types, object, passed,
                           class_in_operands(analysis, comparison_of(analysis, branch)));
    const struct line_frame *frame = trap_reason(analysis, end) ? analysis_frame(analysis, end) : NULL;
    if (frame && condition == IF_DIFFERENT &&
        (text_equal(frame->bytecode, "checkcast") ||
         (text_equal(frame->bytecode, "invokevirtual") && checks_receiver(frame))))
        object_types_add(&search->types, object, passed, (struct object_type){.layout = class_named_by(search, frame)});
}

/* The object is the slow path's result, or the old top of the thread's buffer. */
static void learn_from_allocation(struct heap_search *search, uint32_t call)
{
    const struct instruction_facts *own = &search->analysis->facts[call];
    const struct value objects[] = {operands_of(search->analysis, call)->result, own->object};
    for (size_t i = 0; i < COUNT_OF(objects); i++) {
        if (GOES_TO(search->analysis, call, "array"))
            object_types_add(&search->types, objects[i], NO_INDEX, (struct object_type){.element = ""});
        object_types_add_named(&search->types, objects[i], NO_INDEX, own->subject);
    }
}

static struct field_reference reference_to(const struct class_layout *owner, const struct class_field *field)
{
    return (struct field_reference){.owner = owner->name,
                                    .name = field->name,
                                    .descriptor = field->descriptor,
                                    .owner_length = strlen(owner->name),
                                    .name_length = strlen(field->name)};
}

static void add_static(struct heap_search *search, struct value holder, int64_t offset, struct field_reference field)
{
    if (!map_get(&search->statics, (uint32_t)holder.offset, (uint64_t)offset))
        map_set_pointer(&search->statics, (uint32_t)holder.offset, (uint64_t)offset,
                        arena_copy(&search->types.arena, &field, sizeof field));
}

static void add_statics(struct heap_search *search, struct value holder, const struct class_layout *owner)
{
    for (size_t i = 0; owner && i < owner->static_field_count; i++)
        add_static(search, holder, owner->static_fields[i].offset, reference_to(owner, &owner->static_fields[i]));
}

static void learn_from_constants(struct heap_search *search)
{
    const struct code_analysis *analysis = search->analysis;
    vector_each (remark, &analysis->decoded->remarks) {
        bool is_object = remark->kind == REMARK_OBJECT || remark->kind == REMARK_CLASS_OBJECT;
        uint32_t index = is_object ? remark_instruction(analysis, remark) : NO_INDEX;
        struct value constant = index == NO_INDEX ? (struct value){0} : operands_of(analysis, index)->result;
        if (constant.id == VALUE_CONSTANT && remark->kind == REMARK_OBJECT)
            object_types_add_named(&search->types, constant, NO_INDEX, remark->text);
        else if (constant.id == VALUE_CONSTANT)
            add_statics(search, constant, runtime_class(search->runtime, remark->text, strlen(remark->text)));
    }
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

/* A bytecode whose field has the very offset tells whose object a constant is. Without offsets, it alone must do. */
static void learn_from_static(struct heap_search *search, struct address address, const struct class_layout *owner,
                              struct field_reference field)
{
    if (!owner || !owner->static_field_count)
        add_static(search, address.object, address.offset, field);
    for (size_t i = 0; owner && i < owner->static_field_count; i++) {
        const struct class_field *known = &owner->static_fields[i];
        if (known->offset == address.offset && strlen(known->name) == field.name_length &&
            !memcmp(known->name, field.name, field.name_length))
            add_statics(search, address.object, owner);
    }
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
        address.offset >= FIRST_STATIC_OFFSET && fits_descriptor(&operation->memory, reference.descriptor))
        learn_from_static(search, address, owner, reference);
    struct found_field found = class_find_field(search->runtime, owner, 0, reference.name, reference.name_length);
    int64_t last_offset = address.offset + operation->memory.size - part_size(&operation->memory);
    if (text_ends_with(frame->bytecode, "field") && found.field &&
        (found.field->offset == address.offset || found.field->offset == last_offset) &&
        fits_descriptor(&operation->memory, found.field->descriptor))
        object_types_add(&search->types, address.object, index, (struct object_type){.layout = owner});
}

static const char *full_name(struct code_analysis *analysis, struct field_reference field)
{
    return arena_format(&analysis->arena, "%.*s%s%.*s", (int)field.owner_length, field.owner,
                        field.owner_length ? "." : "", (int)field.name_length, field.name);
}

/* `second` is the field of a pair's second half, and has no name if there is none. */
static void note_fields(struct heap_search *search, uint32_t index, struct field_reference field,
                        struct field_reference second)
{
    struct code_analysis *analysis = search->analysis;
    const char *subject = full_name(analysis, field),
               *text = arena_format(&analysis->arena, "field %s", text_skip_package(subject, field.owner_length));
    if (second.name)
        text = arena_format(&analysis->arena, "%s and %s", text,
                            text_skip_package(full_name(analysis, second), second.owner_length));
    note_instruction(analysis, index, (struct idiom_note){.kind = NOTE_FIELD, .text = text, .subject = subject});
    if (analysis->operations[index].verb != VERB_COPY)
        return;
    object_types_declare(&search->types, operands_of(analysis, index)->result, field.descriptor);
    if (second.name)
        object_types_declare(&search->types, values_second_result(index), second.descriptor);
}

static void note_element(struct heap_search *search, uint32_t index, const char *element)
{
    const struct operation *operation = &search->analysis->operations[index];
    analysis_add_note(search->analysis, index, NOTE_ARRAY_ELEMENT, NULL);
    if (operation->verb != VERB_COPY || operation->vector_bits)
        return;
    object_types_declare(&search->types, operands_of(search->analysis, index)->result, element);
    if (operation->memory.is_pair)
        object_types_declare(&search->types, values_second_result(index), element);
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

/* Returns the field at an address, which has no name if there is none that the instruction's access fits. */
static struct field_reference field_at(const struct heap_search *search, uint32_t index, struct address address,
                                       const char *element)
{
    const struct field_reference *static_field =
        address.object.id != VALUE_CONSTANT
            ? NULL
            : map_get_pointer(&search->statics, (uint32_t)address.object.offset, (uint64_t)address.offset);
    if (static_field)
        return *static_field;
    struct found_field found = object_types_field(&search->types, address.object, address.offset, index);
    return found.field && !(element && *element) &&
                   fits_descriptor(&search->analysis->operations[index].memory, found.field->descriptor)
               ? reference_to(found.owner, found.field)
               : (struct field_reference){0};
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
    struct field_reference field = field_at(search, index, address, element), second = {0};
    if (memory->is_pair)
        second =
            field_at(search, index,
                     (struct address){.object = address.object, .offset = address.offset + part_size(memory)}, element);
    const struct line_frame *frame = analysis_frame(analysis, index);
    if (field.name)
        note_fields(search, index, field, second);
    else if (element && may_be_length(search, index, address))
        analysis_add_note(analysis, index, NOTE_ARRAY_LENGTH, NULL);
    else if (element && address.offset > search->header.length_offset)
        note_element(search, index, element);
    else if (address.offset >= search->header.length_offset && ends_field_bytecode(search, index, frame))
        note_fields(search, index, field_reference_of(frame->detail), second);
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
    learn_from_constants(&search);
    each_instruction_in (i, analysis, all) {
        if (analysis->facts[i].kinds & NOTE_BIT(NOTE_NULL_CHECK))
            learn_from_null_check(&search, i);
        if (analysis->facts[i].kinds & NOTE_BIT(NOTE_RANGE_CHECK) && is_branch(analysis, i))
            learn_from_range_check(&search, i);
        if (analysis->facts[i].object.id && is_branch(analysis, i))
            learn_from_cast(&search, i);
        if (analysis->facts[i].kinds & NOTE_BIT(NOTE_ALLOCATION) && GOES_TO(analysis, i, "new_", "newarray"))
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
