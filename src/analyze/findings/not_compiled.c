/* Hot Java code that is left to the interpreter, or to C1, for good. */
#include "analyze/findings/rules.h"
#include "analyze/findings/tier_times.h"
#include "analyze/jit/compiler_options.h"
#include "analyze/jit/deoptimisation_table.h"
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

/* Returns how much of the selected time a JVM was there for. */
static uint64_t lifetime_of(const struct profile *profile, const struct tier_times *times)
{
    uint64_t longest = 0;
    vector_each (thread, &profile->threads.all)
        if (thread->pid == times->pid)
            longest = MAX(longest, thread->running + thread->runnable + thread->blocked);
    return longest ? MIN(longest, profile->selected_duration) : profile->selected_duration;
}

static bool is_long(const struct finding_search *search, const struct tier_times *times, double share)
{
    return share >= LARGE_SHARE * times->part && time_of(search, share) >= (double)LONG_WAIT &&
           lifetime_of(search->report->profile, times) >= LONG_WAIT;
}

static double share_below_c2(const struct method_time *method)
{
    return share_of_warming(method->shares) + method->shares[TIER_PLAIN_C1];
}

static struct finding *add_method(struct finding_search *search, const struct tier_times *times,
                                  const struct method_time *method, enum certainty certainty)
{
    bool is_interpreted = 2 * method->shares[TIER_INTERPRETER] > share_below_c2(method);
    struct finding *finding = finding_add(search, FINDING_NOT_COMPILED, certainty,
                                          is_interpreted ? "Hot code left to the interpreter" : "Hot code left to C1");
    finding->share = share_below_c2(method);
    finding_locate_in_method(search, finding, method);
    finding_tell(search, finding, "%s ran %s for %s.", method->code->name,
                 is_interpreted ? "in the interpreter" : "without C2's optimisations",
                 text_duration(time_of(search, finding->share)).text);
    finding_tell_of_jvm(search, finding, times);
    return finding;
}

static const struct refusal_record *refusal_of(const struct profile *profile, const struct code *method)
{
    const struct refusal_record *last = NULL;
    vector_each (refusal, &profile->jit.refusals)
        if (refusal->runtime == method->runtime && refusal->record.method == method->name &&
            refusal->record.signature == method->signature && refusal->record.reason)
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

static void add_unexplained(struct finding_search *search, const struct tier_times *times,
                            const struct method_time *method, const char *evidence)
{
    struct finding *finding = add_method(search, times, method, CERTAINTY_LIKELY);
    finding_tell(search, finding, "%s", evidence);
    finding->advice =
        runtime_fact(method->code->runtime, "jit-log")
            ? "move its hot loop into a small method of its own, and check the options that limit the JIT."
            : "move its hot loop into a small method of its own. Record with --jit-log for the reason.";
}

static void judge_method(struct finding_search *search, const struct tier_times *times,
                         const struct method_time *method)
{
    const struct code *code = method->code;
    const struct refusal_record *refusal = refusal_of(search->report->profile, code);
    bool has_c1 = method->has_code[TIER_PLAIN_C1] || method->has_code[TIER_COUNTING_C1] ||
                  method->has_code[TIER_PROFILING_C1],
         is_compiled = has_c1 || method->has_code[TIER_C2];
    struct finding *finding;
    if (!is_compiled && code->bytecode_size > HUGE_METHOD_LIMIT &&
        compiler_flag(code->runtime, "DontCompileHugeMethods", false)) {
        finding = add_method(search, times, method, CERTAINTY_SHOWN);
        finding_tell(search, finding, "It has %s bytes of bytecode, and HotSpot compiles no method of over 8,000.",
                     text_count(code->bytecode_size).text);
        finding->advice = "move its hot part into a method of its own, or run with -XX:-DontCompileHugeMethods.";
    } else if (!is_compiled && compiler_excludes(code->runtime, code->name, code->signature)) {
        finding = add_method(search, times, method, CERTAINTY_SHOWN);
        finding_tell(search, finding, "A CompileCommand keeps it from the compilers.");
        finding->advice = compiler_is_run_by_jmh(code->runtime)
                              ? "remove its @CompilerControl, or the command \"exclude\" or \"compileonly\"."
                              : "remove the command \"exclude\" or \"compileonly\" from the JVM's options.";
    } else if (refusal && method->shares[TIER_C2] < share_below_c2(method)) {
        finding = add_method(search, times, method, CERTAINTY_SHOWN);
        finding_tell(search, finding, "%s gave up on %s: \"%s\".",
                     refusal->tier == TIER_C2 ? "C2"
                     : refusal->tier          ? "C1"
                                              : "The JIT",
                     refusal->is_osr ? "its loop" : "it", refusal->reason);
        finding->advice = advice_for_refusal(refusal);
    } else if (method->has_code[TIER_C2]) {
        return;
    } else if (method->shares[TIER_PLAIN_C1] >= SMALLEST_FINDING_SHARE * times->part &&
               code->bytecode_size >= TRIVIAL_METHOD_LIMIT) {
        add_unexplained(search, times, method,
                        "It is at tier 1, where HotSpot puts a method of its size only if C2 cannot "
                        "or may not compile it.");
    } else if (is_long(search, times,
                       has_c1 ? share_of_warming(method->shares) - method->shares[TIER_INTERPRETER]
                              : method->shares[TIER_INTERPRETER])) {
        add_unexplained(search, times, method,
                        "A method this hot is usually compiled within some tens of milliseconds.");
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

/* Returns the share that a JVM's restraint is to blame for. A short run loses nothing by the lack of C2. */
static double share_held_back(const struct finding_search *search, const struct tier_times *times)
{
    double interpreted = times->shares[TIER_INTERPRETER], warming = share_of_warming(times->shares),
           in_c1 = warming - interpreted + times->shares[TIER_PLAIN_C1];
    if (times->restraint == JIT_LACKS_C2)
        return is_long(search, times, in_c1) ? in_c1 : 0;
    return times->restraint == JIT_IS_OFF ? interpreted : times->restraint == JIT_HAS_STOPPED ? warming : 0;
}

static void judge_restraint(struct finding_search *search, const jvm_times *jvms, enum jit_restraint restraint)
{
    const struct tier_times *times = NULL;
    double share = 0, greatest = 0;
    vector_each (jvm, jvms) {
        double own = jvm->restraint == restraint ? share_held_back(search, jvm) : 0;
        share += own;
        if (own > greatest) {
            greatest = own;
            times = jvm;
        }
    }
    if (!times)
        return;
    const struct runtime *runtime = times->runtime;
    struct finding *finding;
    if (restraint == JIT_IS_OFF) {
        finding = add_all(search, times, "All code left to the interpreter", share);
        finding_tell(search, finding, "The JVM's compilers are off, and the interpreter ran for %s.",
                     text_duration(time_of(search, share)).text);
        finding->advice = "remove -Xint or whichever option switches them off. They also stop when the code cache is "
                          "full, and then say so on standard error.";
    } else if (restraint == JIT_HAS_STOPPED) {
        finding = add_all(search, times, "The JIT has stopped compiling", share);
        finding_tell(search, finding,
                     "The JVM switched its compilers off, as it does when its code cache of %s is full.",
                     text_size(compiler_flag(runtime, "ReservedCodeCacheSize", 0)).text);
        finding->advice = "raise -XX:ReservedCodeCacheSize.";
    } else {
        finding = add_all(search, times, "All code left to C1", share);
        finding_tell(search, finding, "An option keeps C2 off, and C1's code ran for %s.",
                     text_duration(time_of(search, share)).text);
        finding->advice = compiler_flag(runtime, "TieredStopAtLevel", TIER_C2) >= TIER_C2
                              ? "remove -XX:CompilationMode=quick-only, which suits only short runs."
                              : "remove -XX:TieredStopAtLevel, which suits only short runs.";
    }
}

/* The rule for deoptimisations explains such a method, unless the JIT has given up on it. */
static bool is_warming_up_again(const struct profile *profile, const deoptimisation_table *methods,
                                const struct code *method)
{
    vector_each (row, methods)
        if (row->first.method == method->name && row->first.signature == method->signature)
            return row->discards >= FEWEST_DISCARDS && !refusal_of(profile, method);
    return false;
}

static void judge_methods(struct finding_search *search, const struct tier_times *times)
{
    const struct profile *profile = search->report->profile;
    AUTO(vector_free)
    deoptimisation_table thrown_away = deoptimisations_sum_in(&profile->jit, times->runtime, BY_METHOD);
    vector_each (method, &times->methods)
        if ((times->restraint == JIT_IS_FREE ||
             (times->restraint == JIT_LACKS_C2 && share_below_c2(method) == method->shares[TIER_INTERPRETER])) &&
            share_below_c2(method) >= SMALLEST_FINDING_SHARE * times->part &&
            !is_warming_up_again(profile, &thrown_away, method->code))
            judge_method(search, times, method);
}

void find_code_not_compiled(struct finding_search *search)
{
    AUTO(jvm_times_free) jvm_times jvms = jvm_times_of(search);
    for (enum jit_restraint restraint = 0; restraint < JIT_RESTRAINT_COUNT; restraint++)
        judge_restraint(search, &jvms, restraint);
    vector_each (times, &jvms)
        judge_methods(search, times);
}
