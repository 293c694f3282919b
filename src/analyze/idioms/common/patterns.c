#include "analyze/idioms/common/patterns.h"

#include "base/text.h"

enum { PATH_LIMIT = 160, ADDRESS_DEPTH_LIMIT = 3 };

uint32_t made_by(const struct code_analysis *analysis, struct value value, enum verb verb)
{
    uint32_t definer = values_definer(&analysis->values, value);
    return definer != NO_INDEX && !value.offset && analysis->operations[definer].verb == verb ? definer : NO_INDEX;
}

uint32_t comparison_of(const struct code_analysis *analysis, uint32_t branch)
{
    if (!is_branch(analysis, branch))
        return NO_INDEX;
    return analysis->operations[branch].reads_flags
               ? values_definer(&analysis->values, operands_of(analysis, branch)->flags)
               : branch;
}

bool compares_with_zero(const struct code_analysis *analysis, uint32_t comparison)
{
    const struct operation *operation = &analysis->operations[comparison];
    if (operation->verb == VERB_TEST)
        return operation->inputs[0] == operation->inputs[1] && operation->inputs[0] != NO_REGISTER;
    /* If the heap starts at 0, the register that holds its base also serves as a zero. */
    return operation->verb == VERB_COMPARE &&
           (operation->has_constant
                ? !operation->constant
                : analysis->heap_base != NO_REGISTER &&
                      (operation->inputs[0] == analysis->heap_base || operation->inputs[1] == analysis->heap_base));
}

uint32_t load_of_input(const struct code_analysis *analysis, uint32_t index, size_t input)
{
    if (analysis->operations[index].inputs[input] == NO_REGISTER)
        return analysis->operations[index].memory.reads ? index : NO_INDEX;
    uint32_t load = made_by(analysis, operands_of(analysis, index)->inputs[input], VERB_COPY);
    return load != NO_INDEX && analysis->operations[load].memory.reads ? load : NO_INDEX;
}

bool accesses_thread(const struct code_analysis *analysis, uint32_t index)
{
    return index != NO_INDEX && operation_accesses_memory(&analysis->operations[index]) &&
           analysis->operations[index].memory.base == analysis->semantics->thread;
}

/* Returns true if the memory operand's index is a compressed reference. */
static bool decodes_index(const struct code_analysis *analysis, uint32_t index)
{
    const struct memory_operand *memory = &analysis->operations[index].memory;
    return memory->index != NO_REGISTER && (memory->base == analysis->heap_base || memory->base == NO_REGISTER);
}

struct value object_of(const struct code_analysis *analysis, struct value value)
{
    for (int depth = 0; depth < ADDRESS_DEPTH_LIMIT && value.id != VALUE_CONSTANT; depth++) {
        value.offset = 0;
        uint32_t shift = made_by(analysis, value, VERB_SHIFT_LEFT), sum = made_by(analysis, value, VERB_ADDRESS);
        /* ZGC's load barrier shifts a reference's colour out of it. */
        uint32_t uncolouring = made_by(analysis, value, VERB_SHIFT_RIGHT);
        if (shift != NO_INDEX && analysis->operations[shift].constant <= 4)
            value = operands_of(analysis, shift)->inputs[0];
        else if (uncolouring != NO_INDEX && analysis->facts[uncolouring].kinds & NOTE_BIT(NOTE_GC_BARRIER))
            value = operands_of(analysis, uncolouring)->inputs[0];
        else if (sum != NO_INDEX && decodes_index(analysis, sum))
            value = operands_of(analysis, sum)->index;
        else if (sum != NO_INDEX && analysis->operations[sum].memory.index == analysis->heap_base)
            value = operands_of(analysis, sum)->base;
        else
            break;
    }
    return value;
}

struct address address_of(const struct code_analysis *analysis, uint32_t index)
{
    struct address address = {0};
    for (int depth = 0; index != NO_INDEX && depth < ADDRESS_DEPTH_LIMIT; depth++) {
        const struct operands *operands = operands_of(analysis, index);
        const struct memory_operand *memory = &analysis->operations[index].memory;
        bool decodes = decodes_index(analysis, index);
        struct value base = decodes ? operands->index : operands->base;
        bool adds_heap_base = memory->index == analysis->heap_base;
        if (!decodes && !adds_heap_base && operands->index.id == VALUE_CONSTANT && memory->scale == 1 &&
            base.id != VALUE_CONSTANT)
            return (struct address){
                .object = operands->index, .offset = address.offset + memory->displacement, .index = base};
        address.index = decodes || adds_heap_base || !operands->index.id ? address.index : operands->index;
        address.offset += memory->displacement + (base.id == VALUE_CONSTANT ? 0 : base.offset);
        address.object = object_of(analysis, base);
        index = made_by(analysis, (struct value){.id = base.id}, VERB_ADDRESS);
    }
    return address;
}

uint32_t side_start(const struct code_analysis *analysis, uint32_t branch, enum side side)
{
    uint32_t block = analysis_block(analysis, branch)->successors[side];
    return block == NO_INDEX ? NO_INDEX : analysis->graph.blocks.items[block].first;
}

uint32_t next_on_path(const struct code_analysis *analysis, uint32_t index)
{
    enum flow flow = analysis_instruction(analysis, index)->flow;
    if (flow == FLOW_JUMP)
        return side_start(analysis, index, TAKEN);
    return (flow == FLOW_NEXT || flow == FLOW_CALL) && index + 1 < analysis->count ? index + 1 : NO_INDEX;
}

uint32_t path_end(const struct code_analysis *analysis, uint32_t start)
{
    for (uint32_t at = start, steps = 0; at != NO_INDEX && steps < PATH_LIMIT;
         at = next_on_path(analysis, at), steps++) {
        enum flow flow = analysis_instruction(analysis, at)->flow;
        if (flow == FLOW_CALL || (flow == FLOW_JUMP && next_on_path(analysis, at) == NO_INDEX))
            return at;
    }
    return NO_INDEX;
}

bool goes_to(const struct code_analysis *analysis, uint32_t index, const char *const *parts)
{
    const char *name = index == NO_INDEX ? NULL : analysis_target(analysis, index);
    /* A Java method may be called anything, but unlike the JVM's own functions it has a package or is a method. */
    bool is_java = name && strstr(name, "::") && (strchr(name, '.') || !strstr(name, "Runtime"));
    for (; name && !is_java && *parts; parts++)
        if (strcasestr(name, *parts))
            return true;
    return false;
}

const char *trap_reason(const struct code_analysis *analysis, uint32_t end)
{
    enum { ACTION_BITS = 3, REASON_MASK = 31 };
    static const char prefix[] = "Deoptimization::Reason_";
    static const char *const same_in_every_jdk[] = {
        "", "null_check", "null_assert", "range_check", "class_check", "array_check", "intrinsic", "bimorphic"};
    if (!GOES_TO(analysis, end, "UncommonTrap"))
        return NULL;
    struct value request = operands_of(analysis, end)->argument;
    if (request.id != VALUE_CONSTANT)
        return "";
    /* A request that is not negative is the index of a class that is not loaded. */
    if (request.offset >= 0)
        return "unloaded";
    uint32_t reason = ~(uint32_t)request.offset >> ACTION_BITS & REASON_MASK;
    const struct runtime *runtime = analysis->decoded->code->runtime;
    for (size_t i = 0; runtime && i < runtime->facts.count; i++) {
        const struct runtime_fact_record *fact = &runtime->facts.items[i];
        if (fact->value == reason && text_starts_with(fact->name, prefix) && !text_ends_with(fact->name, "LIMIT"))
            return fact->name + strlen(prefix);
    }
    return reason < COUNT_OF(same_in_every_jdk) ? same_in_every_jdk[reason] : "";
}

struct block_range side_blocks(const struct code_analysis *analysis, uint32_t branch, enum side side, uint32_t limit)
{
    const struct flow_graph *graph = &analysis->graph;
    uint32_t index = analysis_block(analysis, branch)->successors[side], size = 0;
    const struct block *block = index == NO_INDEX ? NULL : &graph->blocks.items[index];
    if (!block || block->predecessor_count != 1 || block->dominated_count > limit)
        return (struct block_range){0};
    struct block_range range = {.first = graph->by_rank + block->rank,
                                .end = graph->by_rank + block->rank + block->dominated_count};
    for (const uint32_t *at = range.first; at < range.end; at++)
        size += graph->blocks.items[*at].end - graph->blocks.items[*at].first;
    return size <= limit ? range : (struct block_range){0};
}
