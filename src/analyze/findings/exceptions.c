/* Exceptions that are thrown so often that their stack traces and their unwinding take much of the time. */
#include "analyze/code/function_purposes.h"
#include "analyze/findings/inferred_callers.h"
#include "analyze/findings/overheads.h"
#include "analyze/findings/rules.h"
#include "analyze/findings/stack_reader.h"
#include "base/text.h"

#define SMALLEST_SHARE 0.05
/* In a stripped runtime, this much in its few named functions for exceptions speaks for the nameless code beneath it.
 */
#define SMALLEST_SIGN 0.005
#define SMALLEST_NAMELESS_SHARE 0.3

#define FILLS_TRACE TEXT_LIST("java.lang.Throwable::fillInStackTrace", "java.lang.Throwable::<init>")
#define BASE_CLASSES                                                                                                   \
    TEXT_LIST("java.lang.RuntimeException::*", "java.lang.Exception::*", "java.lang.Error::*", "java.lang.Throwable::*")
#define THROWS TEXT_LIST("__cxa_throw", "__cxa_rethrow", "std::__throw_*", "runtime.gopanic")

/* Only optimised code has its classes' layouts recorded, so a name may have to do. */
static bool constructs_exception(struct code_line line)
{
    enum { SUPERCLASS_LIMIT = 16 };
    const char *method = line.frame->method;
    if (text_matches_any(TEXT_LIST("*Exception::<init>", "*Error::<init>", "*Throwable::<init>", "*::fillInStackTrace"),
                         method))
        return true;
    const struct class_layout *class =
        text_ends_with(method, "::<init>") ? runtime_class(line.code->runtime, method, strcspn(method, ":")) : NULL;
    for (int depth = 0; class && class->super && depth < SUPERCLASS_LIMIT; depth++) {
        if (text_equal(class->super, "java.lang.Throwable"))
            return true;
        class = runtime_class(line.code->runtime, class->super, strlen(class->super));
    }
    return false;
}

static const char *class_of_constructor(const struct finding_search *search, const char *method)
{
    AUTO_FREE char *class = string_format("%.*s", (int)(strlen(method) - strlen("::<init>")), method);
    return arena_intern(&search->report->profile->store->arena, class);
}

/* Constructors call each other at their first line, and the outermost of them is that of the exception's own class. */
static void add_piece(struct finding_search *search, struct causes *causes, const struct time_piece *piece)
{
    struct stack_reader reader = stack_reader_of_piece(search, piece);
    struct code_line line, own = {0};
    const char *constructor = NULL;
    while (!own.frame && stack_reader_next(&reader, &line)) {
        bool goes_on = constructor && text_ends_with(line.frame->method, "::<init>") &&
                       (constructs_exception(line) || text_matches_any(BASE_CLASSES, constructor));
        if (text_equal(line.frame->method, "java.lang.Throwable::<init>") || goes_on)
            constructor = line.frame->method;
        else if (line_is_programs_own(search, line))
            own = line;
    }
    causes_add_piece(search, causes, piece, own);
    if (constructor)
        causes_add_name(causes, class_of_constructor(search, constructor), piece_share(search, piece));
}

/* Without stacks, a runtime's helpers for walking frames and for the arrays of a trace cannot be told from its others.
 */
static double take_helpers(struct finding_search *search)
{
    double share = 0;
    vector_each (piece, &search->report->time_totals.overheads) {
        bool is_helper = overhead_is_in(search, piece, row_of_part(PART_OTHER_RUNTIME)) ||
                         overhead_is_in(search, piece, row_of_kind(TIME_ALLOCATION));
        if (is_helper && !piece->path && piece->code->kind == KIND_NATIVE &&
            function_purpose_of(piece->code).standing != FUNCTION_OF_PROGRAM) {
            share += piece_share(search, piece);
            overhead_take(search, piece);
        }
    }
    return share;
}

static bool are_hidden_in_nameless_code(const struct finding_search *search, double sign)
{
    enum { FEWEST_SIGNS = 5 };
    double nameless = 0;
    vector_each (piece, &search->report->time_totals.overheads)
        if (!piece->path && overhead_is_in(search, piece, row_of_part(PART_OTHER_RUNTIME)) &&
            strstr(piece->code->name, "+0x"))
            nameless += piece_share(search, piece);
    return nameless >= SMALLEST_NAMELESS_SHARE && sign >= SMALLEST_SIGN &&
           sign * (double)search->report->profile->events.items->total.samples >= (double)FEWEST_SIGNS;
}

static const char *advice_for(enum runtime_family family, bool fills_traces)
{
    if (family != FAMILY_JVM)
        return "return a value for the case that you expect, and throw only for what is rare.";
    return fills_traces
               ? "test for the case that you expect, or return a value for it. If you must throw, reuse one "
                 "exception, or give its constructor writableStackTrace = false."
               : "return a value for the case that you expect, or catch the exception where its throw is inlined.";
}

void find_exceptions(struct finding_search *search)
{
    const struct report *report = search->report;
    enum runtime_family family = search->family;
    struct time_class row = row_of_part(PART_EXCEPTIONS);
    double share = overhead_share(search, row);
    bool is_shown = share >= SMALLEST_SHARE, has_runtime = family == FAMILY_JVM || family == FAMILY_OTHER_JIT;
    if (!is_shown && !(has_runtime && are_hidden_in_nameless_code(search, share)))
        return;
    AUTO(causes_free) struct causes causes = {0};
    vector_each (piece, &report->time_totals.overheads)
        if (overhead_is_in(search, piece, row))
            add_piece(search, &causes, piece);
    struct tally traces = innermost_tally(report, TEXT_LIST("*fill_in_stack_trace*", "*illInStackTrace", "Backtrace*"));
    bool fills_traces = causes.names.count || report_share(report, &traces, 0) >= share / 10;
    if (!report->profile->calls.has_stacks)
        causes_infer(search, &causes,
                     family != FAMILY_JVM ? THROWS
                     : fills_traces       ? FILLS_TRACE
                                          : TEXT_LIST("*rethrow*"),
                     causes_unplaced(&causes), constructs_exception);
    causes_sort(&causes);
    overhead_take_all(search, row);
    struct finding *finding = causes_to_finding(search, &causes, FINDING_EXCEPTIONS,
                                                is_shown ? CERTAINTY_SHOWN : CERTAINTY_LIKELY, "Exceptions");
    double helpers = has_runtime ? take_helpers(search) : 0, faults = heap_faults_take(search, share);
    const char *classes = causes_list_names(search, &causes);
    finding->share = MIN(share + helpers + faults, 1);
    finding_tell(search, finding, "%s takes %s of the time%s%s.",
                 fills_traces ? "Filling in stack traces and unwinding" : "Throwing and unwinding",
                 search_share_text(search, share).text, classes ? ": " : "", classes ? classes : "");
    if (helpers >= SMALLEST_FINDING_SHARE)
        finding_tell(search, finding,
                     "Another %s is in the runtime's general code on the same threads, most likely for them.",
                     search_share_text(search, helpers).text);
    if (faults >= SMALLEST_FINDING_SHARE)
        finding_tell(search, finding, "Faults on the heap's new pages, which they fill, take %s.",
                     search_share_text(search, faults).text);
    causes_tell_lines(search, finding, &causes);
    finding->advice = advice_for(family, fills_traces);
}
