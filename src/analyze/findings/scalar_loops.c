/* Scalar loops over arrays that vectors could do, with what keeps the compiler from that. */
#include "analyze/findings/data_names.h"
#include "analyze/findings/rules.h"
#include "analyze/findings/surroundings.h"
#include "analyze/loops/usual_turn.h"
#include "base/text.h"
#include "profile/model/library_role.h"

#include <math.h>

/* Vectors gain little in a shorter loop, or where other findings have more than this share of it. */
#define FEWEST_ELEMENTS 64
#define MOST_CLAIMED 0.2
/* A longer chain than this many cycles an element is more than a sum. */
#define LONGEST_CHAIN 1.01

enum { MOST_INSTRUCTIONS_AN_ELEMENT = 24 };

struct scalar_loop {
    uint32_t elements;                /* A turn handles so many. */
    uint32_t first_store, first_load; /* These are of arrays, and NO_INDEX if there is none. */
    uint32_t size;                    /* This is the widest element's. */
    bool multiplies, has_range_check, has_choice, has_other_indexes, has_other_arrays;
};

/* Returns how many elements an access moves on in a turn, 0 if it stays, or -1 if it does not go through an array. */
static int64_t elements_a_turn(const struct code_analysis *analysis, uint32_t loop, uint32_t index)
{
    const struct memory_operand *memory = &analysis->operations[index].memory;
    const struct operands *operands = operands_of(analysis, index);
    const struct observed *observed = analysis->facts[index].observed;
    if (operands->is_on_stack ||
        (is_invariant(analysis, operands->base, loop) && is_invariant(analysis, operands->index, loop)))
        return 0;
    if (!observed || !observed->has_stride || observed->after_load >= 0.5 || !memory->size ||
        observed->stride % memory->size)
        return -1;
    return llabs(observed->stride) / memory->size;
}

static bool is_array_access(const struct code_analysis *analysis, uint32_t number, uint32_t index)
{
    return is_in_loop(analysis, index, number) && operation_accesses_memory(&analysis->operations[index]) &&
           executions_of(analysis, index) > 0 && elements_a_turn(analysis, number, index) > 0;
}

static bool is_same_address(struct address a, struct address b)
{
    return values_equal(a.object, b.object) && values_equal(a.index, b.index) && a.offset == b.offset;
}

/* Returns false if a load may read what an earlier turn has stored. */
static bool compare_arrays(const struct code_analysis *analysis, uint32_t number, struct scalar_loop *loop,
                           uint32_t load)
{
    struct address read = address_of(analysis, load);
    bool is_apart = true, is_stored_later = false, is_stored_earlier = false;
    for (uint32_t i = 0; i < analysis->count; i++) {
        if (!analysis->operations[i].memory.writes || !is_array_access(analysis, number, i))
            continue;
        is_apart &= data_is_apart(analysis, load, i);
        *(i < load ? &is_stored_earlier : &is_stored_later) |= is_same_address(read, address_of(analysis, i));
    }
    loop->has_other_arrays |= is_apart;
    loop->has_other_indexes |= is_apart && read.index.id != address_of(analysis, loop->first_store).index.id;
    return is_apart || (is_stored_later && !is_stored_earlier);
}

/* Tells whether an instruction uses a register that the turn before has left, other than a counter. */
static bool uses_carried_value(const struct code_analysis *analysis, uint32_t number, uint32_t index)
{
    int64_t step;
    for (size_t i = 0; i < 2; i++) {
        struct value input = operands_of(analysis, index)->inputs[i];
        if (input.id > VALUE_CONSTANT &&
            values_merge_block(&analysis->values, input) == analysis->graph.loops.items[number].header &&
            !values_step(&analysis->values, input, number, &step))
            return true;
    }
    return false;
}

static bool has_no_vector_form(const struct operation *operation)
{
    return operation->is_atomic || operation->verb == VERB_FENCE || operation->effort == EFFORT_DIVIDE ||
           operation->clobbers;
}

/* Returns false if the loop does something that vectors cannot. */
static bool examine(const struct code_analysis *analysis, uint32_t number, struct scalar_loop *loop)
{
    uint32_t accesses = 0, exits = 0;
    for (uint32_t i = 0; i < analysis->count; i++) {
        if (!is_in_loop(analysis, i, number) || !(executions_of(analysis, i) > 0) || analysis->facts[i].is_slow_path)
            continue;
        const struct operation *operation = &analysis->operations[i];
        note_set kinds = analysis->facts[i].kinds;
        if (kinds & NOTE_BIT(NOTE_SAFEPOINT_POLL))
            continue;
        if (kinds & (JVM_MACHINERY | NOTE_BIT(NOTE_TYPE_CHECK)) || has_no_vector_form(operation) ||
            analysis_instruction(analysis, i)->flow == FLOW_CALL)
            return false;
        loop->multiplies |= operation->effort == EFFORT_MULTIPLY;
        loop->has_range_check |= !!(kinds & NOTE_BIT(NOTE_RANGE_CHECK));
        const struct block *block = analysis_block(analysis, i);
        for (int side = 0; is_branch(analysis, i) && !kinds && side < 2; side++)
            exits += block->successors[side] == NO_INDEX ||
                     analysis->graph.blocks.items[block->successors[side]].loop != number;
        int64_t elements = operation_accesses_memory(operation) ? elements_a_turn(analysis, number, i) : 0;
        if (elements < 0 || (elements && loop->elements && elements != loop->elements) ||
            (!elements && operation->memory.writes && !operands_of(analysis, i)->is_on_stack))
            return false;
        if (!elements)
            continue;
        accesses++;
        loop->elements = (uint32_t)MIN(elements, UINT16_MAX);
        loop->size = MAX(loop->size, operation->memory.size);
        uint32_t *first = operation->memory.writes ? &loop->first_store : &loop->first_load;
        *first = MIN(*first, i);
    }
    for (uint32_t i = 0; loop->first_store != NO_INDEX && i < analysis->count; i++)
        if ((is_in_loop(analysis, i, number) && uses_carried_value(analysis, number, i)) ||
            (analysis->operations[i].memory.reads && is_array_access(analysis, number, i) &&
             !compare_arrays(analysis, number, loop, i)))
            return false;
    /* Few processors multiply 64-bit lanes. */
    if (loop->multiplies && loop->size == sizeof(uint64_t))
        return false;
    return exits == 1 && loop->elements && accesses >= loop->elements && loop->first_load != NO_INDEX;
}

/* Returns what prevents vectors and sets the advice, or returns NULL if that cannot be told. */
static const char *obstacle_of(const struct code *code, bool in_rust, const struct scalar_loop *loop,
                               const char **advice)
{
    bool is_java = code_is_hotspots(code), stores = loop->first_store != NO_INDEX;
    if (loop->has_choice && stores) {
        *advice = "compute the result without a branch, as with min, max or a mask, and always store it.";
        return "It has a branch in its body, and compilers seldom make vectors of those.";
    }
    if (loop->has_range_check) {
        *advice = "bound the loop by the arrays' own lengths, or check them once before it, and index by the counter.";
        return "It checks an index on each turn, since the compiler could not prove that it is in range.";
    }
    if (is_java && stores && loop->has_other_indexes) {
        *advice = "use the same index for all the arrays, copying one first if need be, or use the Vector API.";
        return "It reads and writes at different indexes, and C2 must allow for the arrays being the same one.";
    }
    if (is_java || code->kind != KIND_NATIVE || loop->has_choice)
        return NULL;
    if (stores && loop->has_other_arrays && !in_rust) {
        *advice = "declare the pointers restrict if the arrays never overlap, and compile with -O3.";
        return "Either its store may overlap what it loads, as far as the compiler knows, or the compiler was not "
               "asked to vectorise such a loop.";
    }
    *advice = in_rust ? "build with opt-level 3 and for your processor, as with -C target-cpu=native."
                      : "compile with -O3 and -march=native. If you do already, -fopt-info-vec-missed or "
                        "-Rpass-analysis=loop-vectorize says what prevents it.";
    return "No obstacle shows in its instructions, so the compiler may not have been asked to vectorise such a loop.";
}

static bool is_rust(const struct code_analysis *analysis)
{
    const struct line_table *lines = analysis->decoded->lines;
    return lines->methods.count && lines->methods.items->file && text_ends_with(lines->methods.items->file, ".rs");
}

static void judge(struct finding_search *search, const struct code_analysis *analysis, uint32_t number)
{
    const struct hot_loop *hot = &analysis->loops[number];
    struct scalar_loop loop = {.first_store = NO_INDEX, .first_load = NO_INDEX};
    AUTO(usual_turn_free) struct usual_turn turn = usual_turn_find(analysis, number);
    loop.has_choice = turn.has_choice;
    if (!turn.instructions.count || !examine(analysis, number, &loop) ||
        turn.instructions.count > (size_t)MOST_INSTRUCTIONS_AN_ELEMENT * loop.elements ||
        turns_of(analysis, number) * loop.elements < FEWEST_ELEMENTS ||
        (hot->chain.instruction_count &&
         (loop.first_store != NO_INDEX || hot->chain.cycles > LONGEST_CHAIN * loop.elements)))
        return;
    const char *advice, *obstacle = obstacle_of(analysis->decoded->code, is_rust(analysis), &loop, &advice);
    if (!obstacle)
        return;
    struct finding *finding =
        finding_add(search, FINDING_NOT_VECTORISED, CERTAINTY_LIKELY, "Loop that is not vectorised");
    finding_locate_at(search, finding, analysis, loop.first_store != NO_INDEX ? loop.first_store : loop.first_load);
    finding_claim_loop(search, finding, analysis, number);
    finding_tell(
        search, finding,
        "It goes through arrays in order, one element of %u byte%s at a time, with %.2g instructions for each. "
        "A 256-bit vector holds %u such elements.",
        loop.size, plural(loop.size), (double)turn.instructions.count / loop.elements, 32 / MIN(loop.size, 32));
    finding_tell(search, finding, "%s", obstacle);
    finding_tell_library(search, finding);
    finding->advice = advice;
}

/* Go's compiler makes no vectors, and nobody will rebuild the C library for them. */
static bool can_be_vectorised(const struct code *code)
{
    return code->producer == PRODUCER_C2 ||
           (code->kind == KIND_NATIVE && !(code->flags & CODE_FROM_GO) && library_role_of(code) == LIBRARY_OF_PROGRAM);
}

void find_scalar_loops(struct finding_search *search)
{
    vector_each (hot, &search->hot) {
        const struct code_analysis *analysis = *hot;
        bool can_vectorise = is_judged(analysis) && can_be_vectorised(analysis->decoded->code);
        for (uint32_t i = 0; can_vectorise && i < analysis->graph.loops.count; i++) {
            const struct hot_loop *loop = &analysis->loops[i];
            double total = report_share(search->report, loop->tally, 0);
            if (loop->has_shape && !loop->vector_bits && !loop->has_some_vectors && loop->observed && total > 0 &&
                loop_unclaimed_share(search, analysis, i) >= (1 - MOST_CLAIMED) * total)
                judge(search, analysis, i);
        }
    }
}
