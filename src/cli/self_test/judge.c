#include "cli/self_test/judge.h"

#include "base/text.h"
#include "isa/llvm.h"
#include "recording/tier_layout.h"

#include <math.h>

/* Chance alone takes a share this many standard errors from its truth about once in 150,000 times. */
#define STANDARD_ERRORS 4.5
/* The truth includes the time to read the clock. Cycles also differ from time, since a processor's speed varies. */
#define TIME_MARGIN 0.02
#define CYCLES_MARGIN 0.05
/* A busy host or an emulator may leave much of the time without samples. A wrong clock is off by more. */
#define LEAST_COVERAGE 0.25
#define MOST_COVERAGE 1.5
#define LEAST_RIGHT_SHARE 0.8
#define MOST_WRONG_SHARE 0.02
#define BRANCH_TRUTH 0.25
#define BRANCH_MARGIN 0.05

enum { FEWEST_SAMPLES = 40, FEWEST_EXECUTIONS = 2000 };
enum phase { HOT, WARM, COOL };

static const char *const functions[WORKLOAD_PHASE_COUNT] = {"hot", "warm", "cool"};
static const char *const callers[WORKLOAD_PHASE_COUNT] = {"first", "second", "third"};

struct evidence {
    const struct report *report;
    const struct workload_truth *truth;
    struct test_results *results;
    const struct profile_event *event;
    struct tally phases[WORKLOAD_PHASE_COUNT], named;
    struct tally own; /* These samples are outside the kernel and the runtime, whatever their names. */
    double true_time;
    double own_time; /* `own` stands for this much CPU time. It is negative if that cannot be told. */
};

static enum test_outcome outcome_of(bool is_right)
{
    return is_right ? TEST_PASSED : TEST_FAILED;
}

static bool is_named(const struct evidence *evidence, const char *name, const char *function)
{
    const char *prefix = evidence->truth->prefix;
    return name && text_starts_with(name, prefix) && text_equal(name + strlen(prefix), function);
}

/* Returns the message of such a diagnostic, or "". */
static const char *reason_given(const struct evidence *evidence, enum diagnostic_kind kind)
{
    vector_each (diagnostic, &evidence->report->diagnostics)
        if (diagnostic->kind == kind)
            return diagnostic->message;
    return "";
}

static double kept_share(const struct evidence *evidence)
{
    return (double)evidence->event->total.samples /
           (double)MAX(evidence->event->total.samples + evidence->event->lost, 1);
}

/* Returns the sampled part of the program's time. */
static double coverage(const struct evidence *evidence)
{
    return evidence->own_time >= 0 && evidence->true_time > 0 ? evidence->own_time / evidence->true_time
                                                              : kept_share(evidence);
}

static bool judge_samples(const struct evidence *evidence)
{
    const struct profile_event *event = evidence->event;
    AUTO(buffer_free) struct buffer detail = {0};
    buffer_printf(&detail, "%s of %s", text_count(evidence->own.samples).text, event->name);
    if (event->flags & EVENT_IS_HARDWARE)
        buffer_printf(&detail, " (%s)", precision_name(profile_event_precision(event)));
    buffer_printf(&detail, ", by %s", evidence->report->profile->properties.sampler);
    if (evidence->own_time >= 0 && evidence->true_time > 0)
        buffer_printf(&detail, ", for %s of the true %s", text_duration(evidence->own_time).text,
                      text_duration(evidence->true_time).text);
    vector_each (diagnostic, &evidence->report->diagnostics)
        buffer_printf(&detail, "%s%s", diagnostic == evidence->report->diagnostics.items ? "; the report notes " : ", ",
                      diagnostic->code);
    bool is_enough = evidence->own.samples >= FEWEST_SAMPLES && coverage(evidence) >= LEAST_COVERAGE;
    /* A program that goes by the wall clock gets little CPU time on a busy machine. */
    bool is_excused = event->lost > event->total.samples || evidence->true_time <= 0;
    enum test_outcome outcome =
        !is_enough && is_excused ? TEST_SKIPPED : outcome_of(is_enough && coverage(evidence) <= MOST_COVERAGE);
    test_results_add(evidence->results, "samples", outcome, "%s", buffer_text(&detail));
    return is_enough;
}

static bool judge_names(const struct evidence *evidence)
{
    bool is_right = (double)evidence->named.samples >= LEAST_RIGHT_SHARE * (double)evidence->own.samples;
    test_results_add(
        evidence->results, "names", outcome_of(is_right), "%s of the samples are in its three functions. %s",
        text_share((double)MIN(evidence->named.samples, evidence->own.samples), (double)evidence->own.samples).text,
        is_right ? "" : reason_given(evidence, DIAGNOSTIC_UNKNOWN_CODE));
    return evidence->named.weight;
}

/* Time without samples may all have fallen in one function, so each share may be off by that much more. */
static void judge_shares(const struct evidence *evidence)
{
    if (evidence->true_time <= 0) {
        test_results_add(evidence->results, "shares", TEST_SKIPPED,
                         "this runtime has no clock for a thread's CPU time");
        return;
    }
    double margin =
        (evidence->event->flags & EVENT_IS_TIME ? TIME_MARGIN : CYCLES_MARGIN) + fmax(1 - coverage(evidence), 0);
    AUTO(buffer_free) struct buffer detail = {0};
    bool is_right = true, can_tell = false;
    for (size_t i = 0; i < WORKLOAD_PHASE_COUNT; i++) {
        double truth = (double)evidence->truth->times[i] / evidence->true_time;
        double found = (double)evidence->phases[i].weight / (double)evidence->named.weight;
        double tolerance = STANDARD_ERRORS * sqrt(truth * (1 - truth) / (double)evidence->named.samples) + margin;
        is_right &= fabs(found - truth) <= tolerance;
        can_tell |= tolerance < truth / 2;
        buffer_printf(&detail, "%s%.1f%% for a true %.1f%% (+-%.0f)", i ? ", " : "", 100 * found, 100 * truth,
                      100 * tolerance);
    }
    test_results_add(evidence->results, "shares", is_right && !can_tell ? TEST_SKIPPED : outcome_of(is_right), "%s%s",
                     buffer_text(&detail), is_right && !can_tell ? "; too little was sampled to tell" : "");
}

static void judge_tier(const struct evidence *evidence)
{
    uint64_t at_top = 0;
    vector_each (row, &evidence->report->compilations)
        for (size_t i = 0; i < WORKLOAD_PHASE_COUNT; i++)
            at_top += is_named(evidence, row->name, functions[i]) && row->code && row->code->tier == TIER_C2
                          ? row->tally->samples
                          : 0;
    bool is_right = (double)at_top >= LEAST_RIGHT_SHARE * (double)evidence->named.samples;
    test_results_add(evidence->results, "tiers", outcome_of(is_right), "%s of those are in code of level 4. %s",
                     text_share((double)at_top, (double)evidence->named.samples).text,
                     is_right ? "" : reason_given(evidence, DIAGNOSTIC_COARSE_DEBUG_INFO));
}

typedef VECTOR(const struct listed_instruction *) instruction_list;

static instruction_list instructions_of(const struct evidence *evidence, enum phase phase)
{
    instruction_list list = {0};
    vector_each (region, &evidence->report->listed)
        if (is_named(evidence, (*region)->code->name, functions[phase]))
            vector_each (listed, &(*region)->listing)
                vector_push(&list, listed);
    return list;
}

static void judge_assembly(const struct evidence *evidence)
{
    if (evidence->report->profile->isa != isa_find("x86_64") && !llvm_library()) {
        test_results_add(evidence->results, "assembly", TEST_SKIPPED, "instructions have no text without LLVM: %s",
                         llvm_advice());
        return;
    }
    AUTO(vector_free) instruction_list list = instructions_of(evidence, HOT);
    const char *found = NULL;
    vector_each (listed, &list)
        if ((*listed)->mnemonic && text_matches_any(TEXT_LIST("*mul*", "madd"), (*listed)->mnemonic))
            found = (*listed)->mnemonic;
    test_results_add(evidence->results, "assembly", outcome_of(found),
                     "%zu instructions in the hottest function, with %s%s", list.count,
                     found ? "its " : "no multiplication", found ? found : "");
}

static bool has_note(const struct evidence *evidence, enum phase phase, enum note_kind kind, const char *glob)
{
    AUTO(vector_free) instruction_list list = instructions_of(evidence, phase);
    vector_each (listed, &list)
        for (const struct note *note = (*listed)->notes; note; note = note->next)
            if (note->kind == kind && text_matches(glob, note->text ? note->text : ""))
                return true;
    return false;
}

/* Without the right to read a JVM's memory, its calls are shown as they were before they were patched. */
static void judge_notes(const struct evidence *evidence)
{
    static const struct expected_note {
        const char *title, *glob;
        enum phase phase;
        enum note_kind kind;
        bool is_in_c, is_in_java, must_be_absent;
    } expected[] = {
        {.title = "the target of a call", .glob = "*rare", .phase = HOT, .kind = NOTE_CALL, .is_in_c = true},
        {.title = "a division", .glob = "*", .phase = COOL, .kind = NOTE_DIVISION, .is_in_c = true, .is_in_java = true},
        {.title = "no division elsewhere",
         .glob = "*",
         .phase = WARM,
         .kind = NOTE_DIVISION,
         .is_in_c = true,
         .is_in_java = true,
         .must_be_absent = true},
        {.title = "a field's name", .glob = "*SelfTest.counted*", .phase = HOT, .kind = NOTE_FIELD, .is_in_java = true},
        {.title = "no other field",
         .glob = "*SelfTest.decoy*",
         .phase = HOT,
         .kind = NOTE_FIELD,
         .is_in_java = true,
         .must_be_absent = true},
        {.title = "a range check", .glob = "*", .phase = WARM, .kind = NOTE_RANGE_CHECK, .is_in_java = true},
    };
    AUTO(buffer_free) struct buffer right = {0}, wrong = {0};
    for (const struct expected_note *note = expected; note < expected + COUNT_OF(expected); note++) {
        struct buffer *list =
            has_note(evidence, note->phase, note->kind, note->glob) != note->must_be_absent ? &right : &wrong;
        if (evidence->truth->is_java ? note->is_in_java : note->is_in_c)
            buffer_printf(list, "%s%s", list->size ? ", " : "", note->title);
    }
    if (wrong.size)
        test_results_add(evidence->results, "notes", TEST_FAILED, "expected %s. %s", buffer_text(&wrong),
                         evidence->truth->is_java ? reason_given(evidence, DIAGNOSTIC_COARSE_DEBUG_INFO) : "");
    else
        test_results_add(evidence->results, "notes", TEST_PASSED, "%s", buffer_text(&right));
}

static void judge_stacks(const struct evidence *evidence)
{
    const struct calls *calls = &evidence->report->profile->calls;
    double all = 0, right = 0, wrong = 0;
    vector_each (path, &calls->paths) {
        for (size_t i = 0; i < WORKLOAD_PHASE_COUNT; i++) {
            if (path->event || !is_named(evidence, path->code->name, functions[i]))
                continue;
            struct caller_walk walk = calls_walk(calls, path);
            const struct call_site *caller = caller_walk_next(&walk);
            bool is_right = caller && is_named(evidence, caller->code->name, callers[i]);
            all += (double)path->tally.samples;
            right += is_right && !evidence->report->stack_breaks[path - calls->paths.items]
                         ? (double)path->tally.samples
                         : 0;
            wrong += caller && !is_right && caller->code->kind != KIND_RUNTIME ? (double)path->tally.samples : 0;
        }
    }
    bool is_sound = wrong <= MOST_WRONG_SHARE * all, is_complete = all > 0 && right >= LEAST_RIGHT_SHARE * all;
    /* A sampler that is denied the stacks says so while it records. */
    const char *refusal = NULL;
    vector_each (recorded, &evidence->report->profile->recorded_diagnostics)
        refusal = diagnostic_kind_of(recorded->code) == DIAGNOSTIC_BROKEN_STACKS ? recorded->message : refusal;
    test_results_add(evidence->results, "stacks",
                     is_sound && !is_complete && refusal ? TEST_SKIPPED : outcome_of(is_sound && is_complete),
                     "%s are whole and have the true caller, and %s have another. %s", text_share(right, all).text,
                     text_share(wrong, all).text,
                     is_complete ? ""
                     : refusal   ? refusal
                                 : reason_given(evidence, DIAGNOSTIC_BROKEN_STACKS));
}

/* The function's only other branch is that of its loop, which is nearly always taken. */
static void judge_look_ahead(const struct evidence *evidence)
{
    AUTO(vector_free) instruction_list list = instructions_of(evidence, HOT);
    const struct observed *mixed = NULL;
    size_t branches = 0;
    vector_each (listed, &list) {
        const struct observed *seen = (*listed)->observed;
        if (!seen || isnan(seen->taken) || seen->executions < FEWEST_EXECUTIONS)
            continue;
        branches++;
        mixed = !mixed || fabs(seen->taken - 0.5) < fabs(mixed->taken - 0.5) ? seen : mixed;
    }
    if (branches < 2) {
        const char *reason = reason_given(evidence, DIAGNOSTIC_LOOK_AHEAD);
        test_results_add(evidence->results, "look-ahead", TEST_SKIPPED, "%s",
                         *reason ? reason : "it made too few walks to tell, as on a busy machine");
        return;
    }
    double rarer = fmin(mixed->taken, 1 - mixed->taken);
    test_results_add(evidence->results, "look-ahead", outcome_of(fabs(rarer - BRANCH_TRUTH) <= BRANCH_MARGIN),
                     "a branch goes its rarer way %.1f%% of the time, for a true %.0f%%", 100 * rarer,
                     100 * BRANCH_TRUTH);
}

void judge_report(const struct report *report, const struct workload_truth *truth, struct test_results *results)
{
    struct evidence evidence = {
        .report = report, .truth = truth, .results = results, .event = report->profile->events.items};
    if (!report_has_samples(report)) {
        const char *reason = reason_given(&evidence, DIAGNOSTIC_TIMER_SAMPLER);
        test_results_add(results, "samples", TEST_FAILED, "%s %s", reason_given(&evidence, DIAGNOSTIC_NO_SAMPLES),
                         reason);
        return;
    }
    for (size_t i = 0; i < WORKLOAD_PHASE_COUNT; i++) {
        vector_each (row, &report->methods)
            if (is_named(&evidence, row->name, functions[i]))
                tally_add(&evidence.phases[i], *row->tally);
        tally_add(&evidence.named, evidence.phases[i]);
        evidence.true_time += (double)truth->times[i];
    }
    for (enum time_kind kind = 0; kind < TIME_KIND_COUNT; kind++)
        if (kind != TIME_RUNTIME && kind != TIME_KERNEL)
            tally_add(&evidence.own, *report->time_kinds[kind]);
    double time_per_weight = profile_time_per_weight(report->profile);
    evidence.own_time = time_per_weight > 0 ? (double)evidence.own.weight * time_per_weight : -1;
    if (!judge_samples(&evidence) || !judge_names(&evidence))
        return;
    judge_shares(&evidence);
    if (truth->is_java)
        judge_tier(&evidence);
    judge_assembly(&evidence);
    judge_notes(&evidence);
    if (!truth->is_without_stacks)
        judge_stacks(&evidence);
    if (!truth->is_java)
        judge_look_ahead(&evidence);
}
