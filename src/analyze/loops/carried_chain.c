/*
 * The usual turn is run several times on a model that starts each instruction as soon as its inputs are ready. What
 * a turn then adds to the time is the latency of the carried chain. Latencies are typical ones, with all data in the
 * first cache.
 */
#include "analyze/loops/carried_chain.h"

#include "analyze/idioms/common/patterns.h"
#include "analyze/loops/usual_turn.h"

#include <math.h>

enum { TURNS = 8, MEASURED_TURNS = 4, LONGEST_TURN = 2000, SHORTEST_CHAIN = 2 };
enum { LOAD_LATENCY = 4, ATOMIC_LATENCY = 18 };

/* A processor starts this many in a cycle. */
#define INSTRUCTIONS_A_CYCLE 4.0
#define LOADS_A_CYCLE 2.0
#define FLOAT_OPERATIONS_A_CYCLE 2.0

static const uint8_t latencies[EFFORT_COUNT] = {
    [EFFORT_SIMPLE] = 1,         [EFFORT_MULTIPLY] = 3, [EFFORT_FLOAT_ADD] = 3,
    [EFFORT_FLOAT_MULTIPLY] = 4, [EFFORT_CONVERT] = 3,  [EFFORT_DIVIDE] = 13};

/* One execution of an instruction. They are numbered from 1, and 0 stands for all that came before the loop. */
struct step {
    uint32_t ready, waits_for;
};

struct model {
    const struct code_analysis *analysis;
    uint32_t loop;
    struct step *steps;
    uint32_t writers[REGISTER_COUNT];
    struct map stores; /* It gives the step that last stored at an address which is the same on each turn. */
};

static void wait_for(const struct model *model, struct step *step, uint32_t earlier, uint32_t latency)
{
    if (earlier && model->steps[earlier].ready + latency > step->ready)
        *step = (struct step){.ready = model->steps[earlier].ready + latency, .waits_for = earlier};
}

static void wait_for_register(const struct model *model, struct step *step, uint8_t reg, uint32_t latency)
{
    if (reg != NO_REGISTER)
        wait_for(model, step, model->writers[reg], latency);
}

static bool stays_the_same(const struct model *model, struct value value)
{
    int64_t step;
    return values_step(&model->analysis->values, value, model->loop, &step) && !step;
}

/* Returns a key for the address, or 0 if that changes. */
static uint64_t fixed_address(const struct model *model, uint32_t index)
{
    const struct operands *operands = operands_of(model->analysis, index);
    const struct memory_operand *memory = &model->analysis->operations[index].memory;
    const int64_t parts[] = {operands->base.id, operands->index.id,
                             operands->base.offset + (int64_t)operands->index.offset * memory->scale +
                                 memory->displacement};
    return stays_the_same(model, operands->base) && stays_the_same(model, operands->index)
               ? hash_bytes(parts, sizeof parts) | 1
               : 0;
}

static uint32_t latency_of(const struct operation *operation)
{
    bool only_moves = (operation->verb == VERB_COPY || operation->verb == VERB_STORE) && !operation->effort;
    return operation->is_atomic ? ATOMIC_LATENCY : only_moves ? 0 : latencies[operation->effort];
}

static void run_instruction(struct model *model, uint32_t index, uint32_t number)
{
    const struct operation *operation = &model->analysis->operations[index];
    const struct memory_operand *memory = &operation->memory;
    uint32_t latency = latency_of(operation);
    struct step step = {.ready = latency};
    for (uint64_t left = operation->reads; left; left &= left - 1)
        wait_for_register(model, &step, (uint8_t)__builtin_ctzll(left), latency);
    wait_for_register(model, &step, operation->addend, 1);
    wait_for_register(model, &step, operation->reads_flags ? REGISTER_FLAGS : NO_REGISTER, latency);
    if (memory->reads || operation->verb == VERB_ADDRESS) {
        wait_for_register(model, &step, memory->base, latency + (memory->reads ? LOAD_LATENCY : 0));
        wait_for_register(model, &step, memory->index, latency + (memory->reads ? LOAD_LATENCY : 0));
    }
    uint64_t address = operation_accesses_memory(operation) ? fixed_address(model, index) : 0;
    /* Newer processors hand an integer from a store to a load at no cost, so only other values are charged. */
    if (address && memory->reads)
        wait_for(model, &step, (uint32_t)map_get(&model->stores, address, 0),
                 latency + (operation->result / REGISTER_VECTOR == 1 ? LOAD_LATENCY : 0));
    model->steps[number] = step;
    if (address && memory->writes)
        map_set(&model->stores, address, 0, number);
    for (uint64_t left = operation->clobbers; left; left &= left - 1)
        model->writers[__builtin_ctzll(left)] = number;
    if (operation->result != NO_REGISTER)
        model->writers[operation->result] = number;
    if (operation->sets_flags)
        model->writers[REGISTER_FLAGS] = number;
}

static double cycles_to_start_all(const struct code_analysis *analysis, const struct usual_turn *turn)
{
    double started = 0, loads = 0, stores = 0, efforts[EFFORT_COUNT] = {0};
    vector_each (index, &turn->instructions) {
        const struct operation *operation = &analysis->operations[*index];
        /* A copy between registers only renames, and a comparison starts together with its branch. */
        started += !(operation->verb == VERB_COPY && operation->reads && !operation->effort) &&
                   !(analysis_instruction(analysis, *index)->flow == FLOW_BRANCH && operation->reads_flags);
        loads += operation->memory.reads;
        stores += operation->memory.writes;
        efforts[operation->effort]++;
    }
    double floats = (efforts[EFFORT_FLOAT_ADD] + efforts[EFFORT_FLOAT_MULTIPLY]) / FLOAT_OPERATIONS_A_CYCLE;
    return fmax(fmax(started / INSTRUCTIONS_A_CYCLE, floats),
                fmax(fmax(loads / LOADS_A_CYCLE, stores), efforts[EFFORT_MULTIPLY]));
}

/* Returns the step of the last turn whose time has grown most since the first turn that is measured. */
static uint32_t most_delayed(const struct step *steps, uint32_t length, uint32_t *delay)
{
    uint32_t found = 0;
    *delay = 0;
    for (uint32_t number = (TURNS - 1) * length + 1; number <= TURNS * length; number++) {
        uint32_t growth = steps[number].ready - steps[number - MEASURED_TURNS * length].ready;
        if (growth > *delay) {
            *delay = growth;
            found = number;
        }
    }
    return found;
}

/* The last steps may only hang on the chain, so it is read from the turns in the middle. */
static void mark_chain(struct code_analysis *analysis, const struct usual_turn *turn, const struct step *steps,
                       uint32_t last, struct carried_chain *chain)
{
    uint32_t length = (uint32_t)turn->instructions.count;
    for (uint32_t number = last; number > 2 * length; number = steps[number].waits_for) {
        struct instruction_facts *facts = &analysis->facts[turn->instructions.items[(number - 1) % length]];
        if (number <= (TURNS - 2) * length && !facts->is_in_chain) {
            facts->is_in_chain = true;
            chain->instruction_count++;
        }
    }
}

static void find_chain(struct code_analysis *analysis, uint32_t loop)
{
    AUTO(usual_turn_free) struct usual_turn turn = usual_turn_find(analysis, loop);
    uint32_t length = (uint32_t)turn.instructions.count, delay;
    if (!length || length > LONGEST_TURN || turn.has_call)
        return;
    AUTO_FREE struct step *steps = memory_zeroed(TURNS * length + 1, sizeof *steps);
    struct model model = {.analysis = analysis, .loop = loop, .steps = steps};
    for (uint32_t number = 1; number <= TURNS * length; number++)
        run_instruction(&model, turn.instructions.items[(number - 1) % length], number);
    map_free(&model.stores);
    uint32_t last = most_delayed(steps, length, &delay);
    struct carried_chain chain = {.cycles = (double)delay / (double)MEASURED_TURNS,
                                  .other_cycles = cycles_to_start_all(analysis, &turn)};
    if (chain.cycles < (double)SHORTEST_CHAIN)
        return;
    mark_chain(analysis, &turn, steps, last, &chain);
    analysis->loops[loop].chain = chain;
}

void carried_chains_find(struct code_analysis *analysis)
{
    for (uint32_t loop = 0; analysis->has_values && loop < analysis->graph.loops.count; loop++)
        if (analysis->loops[loop].has_shape &&
            tallies_have_any(analysis->loops[loop].tally, analysis->decoded->event_count))
            find_chain(analysis, loop);
}
