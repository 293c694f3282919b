/* Calls that must look up their target each time, and so are not inlined. */
#include "analyze/code/time_kinds.h"
#include "analyze/findings/lambda_names.h"
#include "analyze/findings/rules.h"
#include "analyze/findings/surroundings.h"
#include "base/text.h"

#include <math.h>

/* If the walks' shares of a target differ this much, of the most that they could, the targets come in long phases. */
#define PHASED 0.5

/* A callee that runs no more than this many instructions is little but its call. */
enum { SMALL_CALLEE = 32, LISTED_LIMIT = 4, MEGAMORPHIC = 3 };

static bool is_dispatch(const struct code_analysis *analysis, uint32_t index)
{
    const struct observed *observed = outcomes_of(analysis, index);
    return observed && observed->targets.count && analysis_instruction(analysis, index)->flow == FLOW_CALL;
}

static bool is_dispatch_stub(const struct code *code)
{
    return code->kind == KIND_RUNTIME && text_matches("*table *", code->name);
}

/* A direct call that has several targets goes through a stub. */
static double calls_through_stub(const struct code_analysis *analysis, uint32_t index)
{
    return is_dispatch(analysis, index) && analysis_instruction(analysis, index)->has_target
               ? executions_of(analysis, index)
               : 0;
}

/* Stubs serve many calls, so each call through them gets an equal part of their time. */
static double stub_share_of_a_call(const struct finding_search *search)
{
    double share = 0, calls = 0;
    vector_each (hot, &search->hot) {
        struct tally all = code_first_tally((*hot)->decoded->code);
        share += is_dispatch_stub((*hot)->decoded->code) ? report_share(search->report, &all, 0) : 0;
    }
    /* Code that is not hot makes such calls too. */
    vector_each (code, &search->report->profile->codes)
        for (size_t i = 0; is_dispatch_stub(*code) && i < (*code)->observed.runs.count; i++) {
            const struct run_sums *run = &(*code)->observed.runs.items[i];
            calls += run->start ? 0 : (double)run->count;
        }
    double from_hot = 0;
    vector_each (hot, &search->hot)
        for (uint32_t i = 0; code_is_hotspots((*hot)->decoded->code) && i < (*hot)->count; i++)
            from_hot += calls_through_stub(*hot, i);
    return share / fmax(fmax(calls, from_hot), 1);
}

static void claim_callee(struct finding_search *search, struct finding *finding, const struct code_analysis *callee,
                         double calls)
{
    uint32_t entry = (uint32_t)disassembly_find(&callee->decoded->instructions, callee->decoded->code->entry_offset);
    double entries = entry < callee->count ? executions_of(callee, entry) : 0, executions = 0;
    if (!(entries > 0) || calls < entries / 2)
        return;
    for (uint32_t i = 0; i < callee->count; i++)
        executions += executions_of(callee, i);
    vector_each (sampled, &callee->decoded->sampled)
        if (executions <= (double)SMALL_CALLEE * entries || sampled->instruction == entry ||
            callee->facts[sampled->instruction].time_kind == TIME_CALLS)
            finding_claim(search, finding, callee, sampled->instruction);
}

static void claim_call(struct finding_search *search, struct finding *finding, const struct code_analysis *analysis,
                       uint32_t index)
{
    const struct observed *observed = outcomes_of(analysis, index);
    const struct block *block = analysis_block(analysis, index);
    for (uint32_t i = index > block->first ? index - 1 : index; i < MIN(index + 3, analysis->count); i++)
        if (i == index || !may_be_slow(analysis, i, caches_of(search->report->profile)))
            finding_claim(search, finding, analysis, i);
    for (size_t i = 0; i < observed->targets.count; i++)
        vector_each (callee, &search->hot)
            if (*callee != analysis && text_equal((*callee)->decoded->code->name, observed->targets.items[i].name))
                claim_callee(search, finding, *callee, observed->targets.items[i].share * (double)observed->executions);
}

static const char *list_of(struct arena *arena, struct share_list shares, bool is_java)
{
    AUTO(buffer_free) struct buffer text = {0};
    for (size_t i = 0; i < MIN(shares.count, LISTED_LIMIT); i++)
        buffer_printf(&text, "%s%s %.0f%%", i ? ", " : "",
                      is_java ? text_skip_package(shares.items[i].name, SIZE_MAX) : shares.items[i].name,
                      100 * shares.items[i].share);
    return arena_format(arena, "%s%s", buffer_text(&text), shares.count > LISTED_LIMIT ? ", and others" : "");
}

static void describe_java(struct finding_search *search, struct finding *finding, const struct observed *observed)
{
    struct share_list classes =
        observed->receivers.count ? lambdas_name(search, observed->receivers) : observed->targets;
    finding->figures.targets = classes;
    const char *list = list_of(search->arena, classes, true);
    if (classes.count >= MEGAMORPHIC) {
        finding_tell(search, finding, "It has %zu receivers (%s), and C2 inlines at most two.", classes.count, list);
        finding->advice = arena_format(search->arena,
                                       "group the objects by class and give each group a call of its own, or test for "
                                       "the commonest, %s, first.",
                                       text_skip_package(classes.items->name, SIZE_MAX));
        return;
    }
    finding->certainty = CERTAINTY_LIKELY;
    finding_tell(search, finding,
                 "It is dispatched each time, although its only receivers now are %s. The JIT keeps one profile for a "
                 "line, and has seen other classes there.",
                 list);
    finding->advice = "give this use its own copy of the calling method, or a more exact type, so that its call has "
                      "a profile of its own.";
}

static bool comes_in_phases(const struct code_analysis *analysis, uint32_t index)
{
    const struct site_sums *site =
        observed_code_site(&analysis->decoded->code->observed, analysis_offset(analysis, index));
    const struct named_share *commonest = outcomes_of(analysis, index)->targets.items;
    return commonest->error * sqrt(site->taken_share.even.walks) >=
           PHASED * sqrt(commonest->share * (1 - commonest->share));
}

static bool is_megamorphic(const struct code_analysis *analysis, uint32_t index)
{
    const struct observed *observed = outcomes_of(analysis, index);
    const struct code *code = analysis->decoded->code;
    if (code_is_hotspots(code))
        return code->producer != PRODUCER_C1 && observed->receivers.count &&
               (observed->receivers.count >= MEGAMORPHIC || calls_through_stub(analysis, index) > 0);
    return observed->targets.count > 1 &&
           (observed->mispredicted >= UNPREDICTABLE_SHARE ||
            (observed->targets.count >= MEGAMORPHIC && !comes_in_phases(analysis, index)));
}

static void add_call(struct finding_search *search, const struct code_analysis *analysis, uint32_t index,
                     double stub_share)
{
    const struct observed *observed = outcomes_of(analysis, index);
    bool is_java = code_is_hotspots(analysis->decoded->code);
    struct finding *finding =
        finding_add(search, FINDING_MEGAMORPHIC_CALL, observed->withheld ? CERTAINTY_LIKELY : CERTAINTY_SHOWN,
                    is_java ? "Megamorphic call" : "Indirect call with many targets");
    finding_locate_at(search, finding, analysis, index);
    claim_call(search, finding, analysis, index);
    if (is_java) {
        finding->share += stub_share * calls_through_stub(analysis, index);
        describe_java(search, finding, observed);
    } else {
        finding->figures.targets = observed->targets;
        finding_tell(search, finding, "It goes to %zu functions (%s), so it cannot be inlined.",
                     observed->targets.count, list_of(search->arena, observed->targets, false));
        finding->advice = "group the work by target and call each directly, or test for the commonest first.";
    }
    if (observed->mispredicted >= UNPREDICTABLE_SHARE)
        finding_tell(search, finding, "They come in no pattern: about %.0f%% of the calls are mispredicted.",
                     100 * observed->mispredicted);
    finding_tell_library(search, finding);
}

/* V8 looks a property up in a table once its place in the code has seen more than four shapes of object. */
static void add_v8_lookup(struct finding_search *search, const struct code_analysis *analysis)
{
    struct finding *finding =
        finding_add(search, FINDING_MEGAMORPHIC_CALL, CERTAINTY_SHOWN, "Megamorphic property access");
    finding_claim_function(search, finding, analysis);
    finding_tell(search, finding,
                 "V8 has met more than four shapes of object here, so it looks the property up each time, in %s.",
                 analysis->decoded->code->name);
    finding_tell_library(search, finding);
    finding->advice = "give the objects the same properties in the same order, as one constructor does.";
}

void find_megamorphic_calls(struct finding_search *search)
{
    vector_each (hot, &search->hot)
        if (text_matches("Builtins_LoadIC*_Megamorphic", (*hot)->decoded->code->name))
            add_v8_lookup(search, *hot);
    double stub_share = NAN;
    vector_each (hot, &search->hot)
        for (uint32_t i = 0; is_judged(*hot) && i < (*hot)->count; i++) {
            if (!is_dispatch(*hot, i) || !is_megamorphic(*hot, i))
                continue;
            stub_share = isnan(stub_share) ? stub_share_of_a_call(search) : stub_share;
            add_call(search, *hot, i, stub_share);
        }
}
