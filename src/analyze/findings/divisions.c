/* Divisions that take much of the time. */
#include "analyze/findings/rules.h"
#include "analyze/findings/surroundings.h"
#include "analyze/loops/usual_turn.h"
#include "base/text.h"

/* A fast divider starts a division in this many cycles, in which a processor could start this many instructions each.
 */
enum { DIVIDER_CYCLES = 6, INSTRUCTIONS_A_CYCLE = 4 };
/* A finding is only likely if the divisions themselves have less than this part of its share. */
#define LEAST_OWN_PART 0.15

/* These do the divisions that have no instruction. */
static bool is_division_routine(const struct code *code)
{
    return code->kind != KIND_JIT &&
           text_matches_any(TEXT_LIST("fmod", "fmodf", "__fmod*", "__ieee754_fmod*", "libmFmod", "__*divti3",
                                      "__*modti3", "__*divmodti4", "SharedRuntime::?rem*"),
                            code->name);
}

static void add_routine(struct finding_search *search, const struct code_analysis *analysis)
{
    struct finding *finding = finding_add(search, FINDING_DIVISION, CERTAINTY_SHOWN, "Division in software");
    finding_claim_function(search, finding, analysis);
    finding_tell(search, finding,
                 "No instruction does this division or remainder, so a routine does it in many steps. %s alone has %s "
                 "of the time.",
                 analysis->decoded->code->name, search_share_text(search, finding->share).text);
    finding_tell_library(search, finding);
    finding->advice = "use 64-bit integers if the values allow it, or subtract the divisor when a value grows past it.";
}

/* x86 names only the divisor of an integer division, and gives two results. */
static bool has_fixed_divisor(const struct code_analysis *analysis, uint32_t index)
{
    const struct operation *operation = &analysis->operations[index];
    struct value divisor = operands_of(analysis, index)->inputs[operation->clobbers ? 0 : 1];
    return !operation->memory.reads && divisor.id &&
           is_invariant(analysis, divisor, analysis_block(analysis, index)->loop);
}

static const char *advice_for(bool is_float, bool is_fixed)
{
    if (is_float)
        return is_fixed ? "compute the reciprocal once and multiply by it, if a last bit of rounding does not matter."
                        : "rearrange the formula to divide less often, or use single precision.";
    return is_fixed ? "make the divisor a constant, or a power of two and use a mask or shift; to wrap an index, "
                      "compare and subtract."
                    : "divide less often, use 32-bit or unsigned operands, or keep the divisors to powers of two and "
                      "use a mask or shift.";
}

/* The divisions of a short loop are one finding, since unrolling makes copies and the lines of those are often wrong.
 */
static bool belongs_with(const struct code_analysis *analysis, uint32_t index, uint32_t first)
{
    const struct hot_loop *loop = analysis_loop(analysis, first);
    return analysis->operations[index].effort == EFFORT_DIVIDE && is_short_loop(loop) &&
           analysis_loop(analysis, index) == loop;
}

static uint64_t bit_of(uint8_t reg)
{
    return reg < REGISTER_FLAGS ? UINT64_C(1) << reg : 0;
}

/*
 * Divisions overlap with each other, and their time then shows on the instructions that wait for their results. Those
 * are claimed if the divider has as much to do as the rest of the processor. Returns whether it has.
 */
static bool claim_dependents(struct finding_search *search, struct finding *finding,
                             const struct code_analysis *analysis, uint32_t loop)
{
    AUTO(usual_turn_free) struct usual_turn turn = usual_turn_find(analysis, loop);
    size_t divisions = 0, count = turn.instructions.count;
    vector_each (index, &turn.instructions)
        divisions += analysis->operations[*index].effort == EFFORT_DIVIDE;
    if (turn.has_call || !divisions || divisions * DIVIDER_CYCLES * INSTRUCTIONS_A_CYCLE < count)
        return false;
    uint64_t waiting = 0;
    bool flags_wait = false;
    for (size_t step = 0; step < 2 * count; step++) {
        uint32_t index = turn.instructions.items[step < count ? step : step - count];
        const struct operation *operation = &analysis->operations[index];
        uint64_t reads = operation->reads | bit_of(operation->memory.base) | bit_of(operation->memory.index),
                 writes = operation->clobbers | bit_of(operation->result);
        bool waits = operation->effort == EFFORT_DIVIDE || reads & waiting || (operation->reads_flags && flags_wait);
        waiting = waits ? waiting | writes : waiting & ~writes;
        flags_wait = operation->sets_flags ? waits : flags_wait;
        if (waits && !may_be_slow(analysis, index, caches_of(search->report->profile)))
            finding_claim(search, finding, analysis, index);
    }
    return true;
}

static void add_division(struct finding_search *search, const struct code_analysis *analysis, uint32_t first)
{
    struct finding *finding = finding_add(search, FINDING_DIVISION, CERTAINTY_SHOWN, NULL);
    AUTO(vector_free) VECTOR(uint32_t) divisions = {0};
    vector_push(&divisions, first);
    for (uint32_t i = first + 1; i < analysis->count; i++)
        if (belongs_with(analysis, i, first))
            vector_push(&divisions, i);
    uint32_t loop = analysis_block(analysis, first)->loop,
             hottest = hottest_of_hottest_line(search, analysis, divisions.items, divisions.count);
    finding_locate_at(search, finding, analysis, hottest);
    vector_each (index, &divisions) {
        finding_claim(search, finding, analysis, *index);
        finding_mark_at(finding, analysis, *index);
    }
    double own_share = finding->share, total = loop_time_and_runs(search, analysis, loop).share;
    bool has_dependents =
        is_short_loop(analysis_loop(analysis, first)) && claim_dependents(search, finding, analysis, loop);
    if (own_share < LEAST_OWN_PART * finding->share)
        finding->certainty = CERTAINTY_LIKELY;
    bool is_float = analysis->operations[hottest].result >= REGISTER_VECTOR,
         is_fixed = analysis->operations[hottest].verb == VERB_DIVIDE && has_fixed_divisor(analysis, hottest);
    bool is_root = analysis->operations[hottest].verb != VERB_DIVIDE;
    finding->summary = is_root    ? "Slow square root"
                       : is_float ? "Slow floating-point division"
                                  : "Slow integer division";
    const char *dependents = arena_format(search->arena, ", and the instructions that wait for their results %s",
                                          text_share(finding->share - own_share, total).text);
    finding_tell(search, finding, "%s have %s of the time of this %s%s.%s%s",
                 is_root ? "Square roots, which use the divider," : "Divisions", text_share(own_share, total).text,
                 loop == NO_INDEX ? "method's own code" : "loop",
                 has_dependents && finding->share > own_share ? dependents : "",
                 is_fixed ? " The divisor is the same on each turn." : "",
                 analysis->facts[hottest].is_in_chain ? " Each turn waits for the one before." : "");
    finding_tell_library(search, finding);
    finding->advice = is_root ? "compare squares in place of roots, or take several at once with vectors, which in C "
                                "needs -fno-math-errno."
                              : advice_for(is_float, is_fixed);
}

void find_division_routines(struct finding_search *search)
{
    vector_each (hot, &search->hot)
        if (is_division_routine((*hot)->decoded->code))
            add_routine(search, *hot);
}

void find_divisions(struct finding_search *search)
{
    vector_each (hot, &search->hot) {
        const struct code_analysis *analysis = *hot;
        vector_each (sampled, &analysis->decoded->sampled)
            if (analysis->has_values && analysis->operations[sampled->instruction].effort == EFFORT_DIVIDE &&
                search_unclaimed_share(search, analysis, sampled->instruction) > 0 && is_judged(analysis))
                add_division(search, analysis, sampled->instruction);
    }
}
