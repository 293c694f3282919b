/*
 * A loop is unrolled N times if each turn goes N elements on, and does each kind of work a multiple of N times. A loop
 * that merely strides does its work once.
 */
#include "analyze/loops/loop_shape.h"

#include "analyze/idioms/common/patterns.h"

enum { UNROLL_LIMIT = 1024, RAREST_VECTOR_WORK = 12 };

struct loop_body {
    const struct code_analysis *analysis;
    uint32_t loop;
    const uint32_t *instructions;
    size_t count;
};

static uint64_t magnitude(int64_t number)
{
    return number < 0 ? -(uint64_t)number : (uint64_t)number;
}

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
    return b ? common_divisor(b, a % b) : a;
}

/* Returns the bytes by which an instruction's address moves with each turn, or 0 if it stays or that is not known. */
static uint64_t stride_of(const struct loop_body *body, uint32_t index)
{
    const struct operands *operands = operands_of(body->analysis, index);
    const struct operation *operation = &body->analysis->operations[index];
    int64_t base, step;
    if (!operation_accesses_memory(operation) || !operation->memory.size ||
        !values_step(&body->analysis->values, operands->base, body->loop, &base) ||
        !values_step(&body->analysis->values, operands->index, body->loop, &step))
        return 0;
    return magnitude(base + step * operation->memory.scale);
}

/* Copying a fixed 16 bytes through a vector register does not make a loop vectorised. */
static uint16_t vector_bits_of(const struct loop_body *body)
{
    uint16_t widest = 0;
    for (const uint32_t *at = body->instructions; at < body->instructions + body->count; at++) {
        const struct operation *operation = &body->analysis->operations[*at];
        bool only_moves = operation->verb == VERB_COPY || operation->verb == VERB_STORE;
        if (!(body->analysis->facts[*at].kinds & JVM_MACHINERY) && (!only_moves || stride_of(body, *at)))
            widest = MAX(widest, operation->vector_bits);
    }
    return widest;
}

static bool is_arithmetic(const struct operation *operation)
{
    return operation->effort == EFFORT_FLOAT_ADD || operation->effort == EFFORT_FLOAT_MULTIPLY ||
           operation->effort == EFFORT_DIVIDE;
}

/* Vectors do not make a loop vectorised if it takes them apart to add up their lanes, or boxes them on each turn. */
static bool is_mostly_scalar(const struct loop_body *body)
{
    size_t on_vectors = 0, on_one_lane = 0, all = 0;
    for (const uint32_t *at = body->instructions; at < body->instructions + body->count; at++) {
        const struct operation *operation = &body->analysis->operations[*at];
        const struct instruction_facts *facts = &body->analysis->facts[*at];
        if (facts->kinds & NOTE_BIT(NOTE_ALLOCATION))
            return true;
        on_vectors += operation->vector_bits > 0;
        on_one_lane += !operation->vector_bits && is_arithmetic(operation);
        all += !analysis_instruction(body->analysis, *at)->is_padding;
    }
    return on_one_lane > on_vectors || on_vectors * RAREST_VECTOR_WORK < all;
}

static uint64_t counter_step(const struct loop_body *body)
{
    const struct code_analysis *analysis = body->analysis;
    uint64_t found = 0;
    for (const uint32_t *at = body->instructions; at < body->instructions + body->count; at++) {
        uint32_t comparison = comparison_of(analysis, *at);
        if (comparison == NO_INDEX || analysis->facts[*at].kinds)
            continue;
        const struct operands *operands = operands_of(analysis, comparison);
        for (size_t i = 0; i < 2; i++) {
            int64_t step;
            if (values_step(&analysis->values, operands->inputs[i], body->loop, &step) && step)
                found = common_divisor(magnitude(step), found);
        }
    }
    return found;
}

/* Returns how many elements each turn handles. In a vectorised loop, a whole vector counts as one. */
static uint64_t elements_per_turn(const struct loop_body *body, uint16_t vector_bits)
{
    uint64_t found = 0;
    for (const uint32_t *at = body->instructions; at < body->instructions + body->count; at++) {
        const struct operation *operation = &body->analysis->operations[*at];
        uint64_t stride = stride_of(body, *at), size = operation->memory.size / operation_transfer_count(operation);
        if (stride && size && stride % size == 0 && operation->vector_bits == vector_bits)
            found = common_divisor(stride / size, found);
    }
    return found || vector_bits ? found : counter_step(body);
}

/* Moves, counting and checks are not work, since the copies of an unrolled body share them. */
static bool is_work(const struct loop_body *body, uint32_t index)
{
    const struct code_analysis *analysis = body->analysis;
    const struct operation *operation = &analysis->operations[index];
    const note_set shared = JVM_MACHINERY | NOTE_BIT(NOTE_RANGE_CHECK) | NOTE_BIT(NOTE_TYPE_CHECK);
    int64_t step;
    if (analysis->facts[index].kinds & shared || analysis_instruction(analysis, index)->flow != FLOW_NEXT ||
        analysis_instruction(analysis, index)->is_padding || operation->verb == VERB_PREFETCH)
        return false;
    if (operation->verb == VERB_COPY || operation->verb == VERB_STORE || operation->verb == VERB_COMPARE ||
        operation->verb == VERB_TEST)
        return stride_of(body, index);
    return !values_step(&analysis->values, operands_of(analysis, index)->result, body->loop, &step);
}

/*
 * Returns the greatest number that divides the count of each kind of work. Memory accesses are counted apart from
 * operations, since a load may or may not be folded into its user.
 */
static uint64_t repetitions(const struct loop_body *body)
{
    AUTO(map_free) struct map counts = {0};
    for (const uint32_t *at = body->instructions; at < body->instructions + body->count; at++) {
        const struct operation *operation = &body->analysis->operations[*at];
        if (!is_work(body, *at))
            continue;
        if (stride_of(body, *at))
            map_set(&counts, operation->memory.writes, 1,
                    map_get(&counts, operation->memory.writes, 1) + operation_transfer_count(operation));
        if (operation->verb != VERB_COPY && operation->verb != VERB_STORE)
            map_set(&counts, operation->opcode, 0, map_get(&counts, operation->opcode, 0) + 1);
    }
    uint64_t found = 0;
    for (size_t i = 0; i < counts.capacity; i++)
        found = common_divisor(counts.entries[i].value, found);
    return found;
}

void loop_find_shape(struct hot_loop *loop, const struct code_analysis *analysis, uint32_t number,
                     const uint32_t *instructions, size_t count)
{
    struct loop_body body = {.analysis = analysis, .loop = number, .instructions = instructions, .count = count};
    loop->has_shape = true;
    loop->vector_bits = vector_bits_of(&body);
    if (loop->vector_bits && is_mostly_scalar(&body)) {
        loop->vector_bits = 0;
        loop->has_some_vectors = true;
        return;
    }
    uint64_t elements = elements_per_turn(&body, loop->vector_bits), copies = repetitions(&body);
    if (elements && elements <= UNROLL_LIMIT && (elements == 1 || (copies && copies % elements == 0)))
        loop->unroll = (uint32_t)elements;
}
