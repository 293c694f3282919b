/* Finds HotSpot's type checks, which branch on an object's class or on something that was read from that class. */
#include "analyze/idioms/common/noting.h"
#include "analyze/idioms/common/patterns.h"
#include "analyze/idioms/hotspot/constant_table.h"
#include "analyze/idioms/hotspot/finders.h"
#include "analyze/idioms/hotspot/object_header.h"
#include "base/text.h"

/*
 * A value's distance is the number of loads that lead to it from an object, the first of which gives the class. A
 * class's mirror is a Java object, which no check goes as far as.
 */
enum { NOT_A_CLASS, IS_CLASS, FROM_CLASS, FURTHEST = 5 };

enum { COMPACT_SHIFT = 42, CHAIN_DEPTH_LIMIT = 10 };

struct type_search {
    struct code_analysis *analysis;
    struct object_header header;
    uint8_t *distances; /* This has the distance of each instruction's result. */
};

static bool loads_class(const struct type_search *search, uint32_t index)
{
    const struct code_analysis *analysis = search->analysis;
    const struct operation *operation = &analysis->operations[index];
    uint32_t load = index;
    if (search->header.is_compact)
        load = operation->verb == VERB_SHIFT_RIGHT ? load_of_input(analysis, index, 0) : NO_INDEX;
    if (load == NO_INDEX || !analysis->operations[load].memory.reads || operands_of(analysis, load)->is_on_stack ||
        accesses_thread(analysis, load) || analysis->facts[load].kinds & JVM_MACHINERY)
        return false;
    struct address address = address_of(analysis, load);
    if (address.index.id || !address.object.id)
        return false;
    if (search->header.is_compact)
        return (address.offset == 0 || address.offset == 4) &&
               address.offset * 8 + operation->constant == COMPACT_SHIFT;
    return address.offset == CLASS_OFFSET && operation->memory.size == search->header.class_size &&
           (operation->verb == VERB_COPY || operation->verb == VERB_COMPARE);
}

static uint8_t distance_of(const struct type_search *search, struct value value)
{
    uint32_t definer = values_definer(&search->analysis->values, value);
    return definer == NO_INDEX ? NOT_A_CLASS : search->distances[definer];
}

static uint8_t nearer(uint8_t a, uint8_t b)
{
    return a && b ? MIN(a, b) : MAX(a, b);
}

static uint8_t distance_for(const struct type_search *search, uint32_t index)
{
    const struct operation *operation = &search->analysis->operations[index];
    const struct operands *operands = operands_of(search->analysis, index);
    uint8_t base = nearer(distance_of(search, operands->base), distance_of(search, operands->index));
    if (operation->memory.reads && base) {
        /* A class reaches its mirror through a handle. */
        bool is_mirror =
            base > IS_CLASS && operation->memory.size == 8 && !operation->memory.displacement && !operands->index.id;
        base = is_mirror || base == FURTHEST ? NOT_A_CLASS : base + 1;
    } else if (loads_class(search, index)) {
        return IS_CLASS;
    }
    if (analysis_instruction(search->analysis, index)->flow == FLOW_CALL || operation->verb == VERB_STORE)
        return NOT_A_CLASS;
    return nearer(base, nearer(distance_of(search, operands->inputs[0]), distance_of(search, operands->inputs[1])));
}

static void note_class_loads(const struct type_search *search, uint32_t index, struct idiom_note note, int depth)
{
    struct code_analysis *analysis = search->analysis;
    if (index == NO_INDEX || !search->distances[index] || analysis->facts[index].kinds & NOTE_BIT(NOTE_TYPE_CHECK) ||
        depth > CHAIN_DEPTH_LIMIT)
        return;
    const struct operands *operands = operands_of(analysis, index);
    const struct value inputs[] = {operands->inputs[0], operands->inputs[1], operands->base, operands->index};
    if (loads_class(search, index)) {
        note_instruction(analysis, index, note);
        if (search->header.is_compact)
            note_instruction(analysis, load_of_input(analysis, index, 0), note);
        return;
    }
    note_with_setup(analysis, index, note);
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        note_class_loads(search, values_definer(&analysis->values, inputs[i]), note, depth + 1);
}

static struct value object_tested(const struct type_search *search, uint32_t index)
{
    const struct code_analysis *analysis = search->analysis;
    for (int depth = 0; index != NO_INDEX && depth < CHAIN_DEPTH_LIMIT; depth++) {
        const struct operands *operands = operands_of(analysis, index);
        const struct value inputs[] = {operands->inputs[0], operands->inputs[1], operands->base, operands->index};
        uint32_t next = NO_INDEX;
        for (size_t i = 0; i < COUNT_OF(inputs); i++)
            next = distance_of(search, inputs[i]) ? values_definer(&analysis->values, inputs[i]) : next;
        if (next == NO_INDEX)
            return address_of(analysis, search->header.is_compact ? load_of_input(analysis, index, 0) : index).object;
        index = next;
    }
    return (struct value){0};
}

static bool is_for_a_type(const struct line_frame *frame)
{
    const char *bytecode = frame && frame->bytecode ? frame->bytecode : "";
    return text_equal(bytecode, "checkcast") || text_equal(bytecode, "instanceof") || text_equal(bytecode, "aastore") ||
           (text_starts_with(bytecode, "invoke") && !(frame->detail && strstr(frame->detail, "Unsafe::")));
}

/* On entry, OSR code checks the class of each local that it takes over from the interpreter. */
static bool is_type_trap(const struct code *code, const char *reason)
{
    return reason && ((code->flags & CODE_OSR && text_equal(reason, "constraint")) || strstr(reason, "class_check") ||
                      text_equal(reason, "bimorphic") || text_equal(reason, "array_check"));
}

/* Raw memory has something at the class's offset too, so a comparison of that word needs further evidence. */
static bool has_further_evidence(const struct type_search *search, uint32_t branch, uint32_t comparison)
{
    const struct code_analysis *analysis = search->analysis;
    for (size_t i = 0; i < 2; i++) {
        uint32_t load = load_of_input(analysis, comparison, i);
        struct value input = operands_of(analysis, comparison)->inputs[i];
        if (distance_of(search, input) && (load == NO_INDEX || search->distances[load] > IS_CLASS))
            return true;
        if (load != NO_INDEX && search->distances[load] &&
            (analysis->facts[load].fault_handler != NO_INDEX || is_for_a_type(analysis_frame(analysis, load))))
            return true;
        if (is_type_trap(
                analysis->decoded->code,
                trap_reason(analysis, path_end(analysis, side_start(analysis, branch, i ? TAKEN : FALLS_THROUGH)))))
            return true;
    }
    return is_for_a_type(analysis_frame(analysis, comparison)) || search->distances[comparison] > IS_CLASS;
}

static bool compares_classes(const struct type_search *search, uint32_t comparison)
{
    const struct code_analysis *analysis = search->analysis;
    const struct operation *operation = &analysis->operations[comparison];
    uint32_t load = load_of_input(analysis, comparison, 0);
    /* Small words of a class are its flags and its layout, which allocation and copying read too. */
    bool is_small =
        load != NO_INDEX && search->distances[load] > IS_CLASS && analysis->operations[load].memory.size < 8;
    return operation->verb == VERB_COMPARE && !is_small && !compares_with_zero(analysis, comparison);
}

/* Cold code has no names for its constants. The bytecode of a trap is exact, and the branch's own may not be. */
static const char *class_checked_for(const struct code_analysis *analysis, uint32_t branch, uint32_t comparison)
{
    const char *name = class_in_operands(analysis, comparison);
    uint32_t end = path_end(analysis, side_start(analysis, branch, TAKEN));
    const struct line_frame *frame = !name && trap_reason(analysis, end) ? analysis_frame(analysis, end) : NULL;
    bool names_class = frame && (text_equal(frame->bytecode, "checkcast") || text_equal(frame->bytecode, "instanceof"));
    return names_class && frame->detail && *frame->detail != '[' ? frame->detail : name;
}

/* AArch64 may decode a class by filling in its upper half, which leaves the value the same as far as it is followed. */
static bool decodes_checked_class(const struct type_search *search, uint32_t index)
{
    const struct code_analysis *analysis = search->analysis;
    const struct operation *operation = &analysis->operations[index];
    uint32_t load = values_definer(&analysis->values, operands_of(analysis, index)->result);
    return operation->verb == VERB_ADDRESS && operation->memory.displacement > UINT32_MAX && load != NO_INDEX &&
           search->distances[load] == IS_CLASS && analysis->facts[load].kinds & NOTE_BIT(NOTE_TYPE_CHECK);
}

void find_type_checks(struct code_analysis *analysis)
{
    AUTO_FREE uint8_t *distances = memory_zeroed(analysis->count, 1);
    struct type_search search = {
        .analysis = analysis, .header = object_header_of(analysis->decoded->code->runtime), .distances = distances};
    struct block_range all = all_blocks(analysis);
    each_instruction_in (i, analysis, all) {
        distances[i] = analysis->facts[i].kinds & JVM_MACHINERY ? NOT_A_CLASS : distance_for(&search, i);
        analysis->facts[i].accesses_class = distance_of(&search, operands_of(analysis, i)->base) == IS_CLASS;
    }
    each_instruction_in (i, analysis, all) {
        uint32_t comparison = comparison_of(analysis, i), above = analysis_block(analysis, i)->dominator;
        /* Only the search for a supertype writes to a class, to cache what it found. */
        if (GOES_TO(analysis, i, "secondary_supers", "subtype_check") ||
            (analysis->facts[i].accesses_class && analysis->operations[i].memory.writes))
            note_instruction(analysis, i, (struct idiom_note){.kind = NOTE_TYPE_CHECK});
        if (comparison == NO_INDEX || !distances[comparison])
            continue;
        /* The search of a class's interfaces goes on from a first, quick check. */
        bool goes_on = above != NO_INDEX &&
                       analysis->facts[analysis->graph.blocks.items[above].end - 1].kinds & NOTE_BIT(NOTE_TYPE_CHECK) &&
                       distances[comparison] > IS_CLASS;
        enum condition condition = analysis->operations[i].condition;
        if (goes_on || ((condition == IF_EQUAL || condition == IF_DIFFERENT) && compares_classes(&search, comparison) &&
                        has_further_evidence(&search, i, comparison))) {
            struct idiom_note note = {.kind = NOTE_TYPE_CHECK, .subject = class_checked_for(analysis, i, comparison)};
            note_class_loads(&search, comparison, note, 0);
            analysis->facts[i].object = object_tested(&search, comparison);
            note_instruction(analysis, i, note);
        }
    }
    each_instruction_in (i, analysis, all)
        if (decodes_checked_class(&search, i))
            note_instruction(analysis, i, (struct idiom_note){.kind = NOTE_TYPE_CHECK});
}
