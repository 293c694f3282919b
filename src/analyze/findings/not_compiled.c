/* Hot Java code that is left to the interpreter, or to C1, for good. */
#include "analyze/findings/rules.h"
#include "analyze/findings/tier_times.h"
#include "analyze/jit/compiler_options.h"
#include "base/clock.h"
#include "base/text.h"

/* Without a known reason, a method must stay behind for far longer than any warm-up takes. */
#define LONG_WAIT SECOND
#define LARGE_SHARE 0.1

/* These are fixed in HotSpot. It leaves only methods below the second size to C1 because they are trivial. */
enum { HUGE_METHOD_LIMIT = 8000, TRIVIAL_METHOD_LIMIT = 15 };

static double time_of(const struct finding_search *search, double share)
{
    const struct profile *profile = search->report->profile;
    const struct profile_event *event = profile->events.items;
    return share *
           (double)(event->flags & EVENT_IS_TIME ? event->total.weight : thread_times_sum(&profile->threads).running);
}

static bool is_long(const struct finding_search *search, double share)
{
    return share >= LARGE_SHARE && time_of(search, share) >= (double)LONG_WAIT &&
           search->report->profile->selected_duration >= LONG_WAIT;
}

static double share_below_c2(const struct method_time *method)
{
    return share_of_warming(method->shares) + method->shares[TIER_PLAIN_C1];
}

static struct finding *add_method(struct finding_search *search, const struct method_time *method,
                                  enum certainty certainty)
{
    bool is_interpreted = 2 * method->shares[TIER_INTERPRETER] > share_below_c2(method);
    struct finding *finding = finding_add(search, FINDING_NOT_COMPILED, certainty,
                                          is_interpreted ? "Hot code left to the interpreter" : "Hot code left to C1");
    finding->share = share_below_c2(method);
    finding_locate_in_method(search, finding, method);
    finding_tell(search, finding, "%s ran %s for %s.", method->code->name,
                 is_interpreted ? "in the interpreter" : "without C2's optimisations",
                 text_duration(time_of(search, finding->share)).text);
    return finding;
}

static const struct refusal_record *refusal_of(const struct profile *profile, const struct code *method)
{
    const struct refusal_record *last = NULL;
    vector_each (refusal, &profile->jit.refusals)
        if (refusal->record.method == method->name && refusal->record.signature == method->signature &&
            refusal->record.reason)
            last = &refusal->record;
    return last;
}

static const char *advice_for_refusal(const struct refusal_record *refusal)
{
    if (strstr(refusal->reason, "OSR"))
        return "move the loop into a method of its own. The JIT cannot enter one that is part of a larger expression.";
    if (strstr(refusal->reason, "monitor"))
        return "move the synchronized block into a small method of its own, so that the JIT can pair its locks.";
    if (strstr(refusal->reason, "exclude"))
        return "remove the command or the directive that excludes it.";
    if (strstr(refusal->reason, "calling sequence"))
        return "give the method fewer parameters.";
    return "split the method, so that its hot loop is in a small one.";
}

static void add_unexplained(struct finding_search *search, const struct method_time *method, const char *evidence)
{
    struct finding *finding = add_method(search, method, CERTAINTY_LIKELY);
    finding_tell(search, finding, "%s", evidence);
    finding->advice =
        runtime_fact(method->code->runtime, "jit-log")
            ? "move its hot loop into a small method of its own, and check the options that limit the JIT."
            : "move its hot loop into a small method of its own. Record with --jit-log for the reason.";
}

static void judge_method(struct finding_search *search, const struct method_time *method)
{
    const struct code *code = method->code;
    const struct refusal_record *refusal = refusal_of(search->report->profile, code);
    bool has_c1 = method->has_code[TIER_PLAIN_C1] || method->has_code[TIER_COUNTING_C1] ||
                  method->has_code[TIER_PROFILING_C1],
         is_compiled = has_c1 || method->has_code[TIER_C2];
    struct finding *finding;
    if (!is_compiled && code->bytecode_size > HUGE_METHOD_LIMIT &&
        compiler_flag(code->runtime, "DontCompileHugeMethods", false)) {
        finding = add_method(search, method, CERTAINTY_SHOWN);
        finding_tell(search, finding, "It has %s bytes of bytecode, and HotSpot compiles no method of over 8,000.",
                     text_count(code->bytecode_size).text);
        finding->advice = "move its hot part into a method of its own, or run with -XX:-DontCompileHugeMethods.";
    } else if (!is_compiled && compiler_excludes(code->runtime, code->name, code->signature)) {
        finding = add_method(search, method, CERTAINTY_SHOWN);
        finding_tell(search, finding, "A CompileCommand keeps it from the compilers.");
        finding->advice = compiler_is_run_by_jmh(code->runtime)
                              ? "remove its @CompilerControl, or the command \"exclude\" or \"compileonly\"."
                              : "remove the command \"exclude\" or \"compileonly\" from the JVM's options.";
    } else if (refusal && method->shares[TIER_C2] < share_below_c2(method)) {
        finding = add_method(search, method, CERTAINTY_SHOWN);
        finding_tell(search, finding, "%s gave up on %s: \"%s\".",
                     refusal->tier == TIER_C2 ? "C2"
                     : refusal->tier          ? "C1"
                                              : "The JIT",
                     refusal->is_osr ? "its loop" : "it", refusal->reason);
        finding->advice = advice_for_refusal(refusal);
    } else if (method->has_code[TIER_C2]) {
        return;
    } else if (method->shares[TIER_PLAIN_C1] >= SMALLEST_FINDING_SHARE && code->bytecode_size >= TRIVIAL_METHOD_LIMIT) {
        add_unexplained(search, method,
                        "It is at tier 1, where HotSpot puts a method of its size only if C2 cannot "
                        "or may not compile it.");
    } else if (is_long(search, has_c1 ? share_of_warming(method->shares) - method->shares[TIER_INTERPRETER]
                                      : method->shares[TIER_INTERPRETER])) {
        add_unexplained(search, method, "A method this hot is usually compiled within some tens of milliseconds.");
    }
}

/* An option that holds back all methods makes one finding, at the hottest of the user's. */
static struct finding *add_all(struct finding_search *search, const struct tier_times *times, const char *summary,
                               double share)
{
    const struct method_time *lead = times->methods.items;
    vector_each (method, &times->methods)
        if (share_below_c2(method) + (method_time_is_programs_own(method) && method->hottest.code) >
            share_below_c2(lead) + (method_time_is_programs_own(lead) && lead->hottest.code))
            lead = method;
    struct finding *finding = finding_add(search, FINDING_NOT_COMPILED, CERTAINTY_SHOWN, summary);
    finding->share = share;
    finding_locate_in_method(search, finding, lead);
    return finding;
}

static void judge_restraint(struct finding_search *search, const struct tier_times *times, enum jit_restraint restraint)
{
    const struct runtime *runtime = times->methods.items->code->runtime;
    double interpreted = times->shares[TIER_INTERPRETER], warming = share_of_warming(times->shares),
           in_c1 = warming - interpreted + times->shares[TIER_PLAIN_C1];
    struct finding *finding;
    if (restraint == JIT_IS_OFF) {
        finding = add_all(search, times, "All code left to the interpreter", interpreted);
        finding_tell(search, finding, "The JVM's compilers are off, and the interpreter ran for %s.",
                     text_duration(time_of(search, interpreted)).text);
        finding->advice = "remove -Xint or whichever option switches them off. They also stop when the code cache is "
                          "full, and then say so on standard error.";
    } else if (restraint == JIT_HAS_STOPPED) {
        finding = add_all(search, times, "The JIT has stopped compiling", warming);
        finding_tell(search, finding,
                     "The JVM switched its compilers off, as it does when its code cache of %s is full.",
                     text_size(compiler_flag(runtime, "ReservedCodeCacheSize", 0)).text);
        finding->advice = "raise -XX:ReservedCodeCacheSize.";
    } else if (restraint == JIT_LACKS_C2 && is_long(search, in_c1)) {
        finding = add_all(search, times, "All code left to C1", in_c1);
        finding_tell(search, finding, "An option keeps C2 off, and C1's code ran for %s.",
                     text_duration(time_of(search, in_c1)).text);
        finding->advice = compiler_flag(runtime, "TieredStopAtLevel", TIER_C2) >= TIER_C2
                              ? "remove -XX:CompilationMode=quick-only, which suits only short runs."
                              : "remove -XX:TieredStopAtLevel, which suits only short runs.";
    }
}

/* The rule for deoptimisations explains such a method, unless the JIT has given up on it. */
static bool is_warming_up_again(const struct report *report, const struct code *method)
{
    uint64_t discards = 0;
    vector_each (row, &report->deoptimisations)
        discards += row->first.method == method->name && row->first.signature == method->signature ? row->discards : 0;
    return discards >= FEWEST_DISCARDS && !refusal_of(report->profile, method);
}

void find_code_not_compiled(struct finding_search *search)
{
    for (enum jit_restraint restraint = 0; restraint < JIT_RESTRAINT_COUNT; restraint++) {
        AUTO(tier_times_free) struct tier_times times = tier_times_of(search, restraint);
        if (times.methods.count && restraint != JIT_IS_FREE)
            judge_restraint(search, &times, restraint);
        vector_each (method, &times.methods)
            if ((restraint == JIT_IS_FREE ||
                 (restraint == JIT_LACKS_C2 && share_below_c2(method) == method->shares[TIER_INTERPRETER])) &&
                share_below_c2(method) >= SMALLEST_FINDING_SHARE && !is_warming_up_again(search->report, method->code))
                judge_method(search, method);
    }
}
