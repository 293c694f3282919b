#include "analyze/findings/java_allocation_advice.h"

#include "analyze/findings/overheads.h"
#include "analyze/findings/stack_reader.h"
#include "base/text.h"
#include "profile/model/library_role.h"

#define SMALLEST_VECTOR_PART 0.05

#define BUILDER_ADVICE "build the text in one StringBuilder that you reuse, or avoid making it."
#define LAMBDA_CLASSES TEXT_LIST("*$$Lambda*", "java.lang.invoke.*", "jdk.internal.misc.Unsafe::allocateInstance")

/* A library makes objects for some job. The first row with a method between the allocation and the line tells which. */
static const struct {
    const char *const *globs;
    const char *advice;
} jobs[] = {
    {.globs = TEXT_LIST("java.util.regex.Pattern::compile", "java.util.regex.Pattern::matches",
                        "java.util.regex.Pattern*::<init>"),
     .advice = "compile the regular expression once, and keep its Pattern in a static final field. String's matches, "
               "replaceAll and split compile theirs on each call."},
    {.globs = TEXT_LIST("java.util.regex.Matcher::<init>"), .advice = "reuse one Matcher, with its method reset."},
    {.globs = TEXT_LIST("java.util.Formatter*"),
     .advice =
         "append the parts to a StringBuilder, since format parses its pattern and boxes its arguments each time."},
    {.globs = TEXT_LIST("java.lang.String::*", "java.lang.StringConcatHelper::*", "java.lang.StringLatin1::*",
                        "java.lang.StringUTF16::*", "java.lang.StringCoding::*", "*Unsafe::allocateUninitializedArray*",
                        "java.lang.*StringBu*::*"),
     .advice = BUILDER_ADVICE},
    {.globs = TEXT_LIST("java.*::grow", "java.*::resize", "java.*::ensureCapacity*"),
     .advice = "give the buffer or collection that grows its final size at the start, or reuse it."},
    /* These only make what the line asks for. */
    {.globs = TEXT_LIST("java.util.Arrays::copyOf*", "java.lang.Object::*", "java.lang.reflect.Array::*",
                        "java.lang.Class::*")},
    {.globs = TEXT_LIST("*"),
     .advice = "the library that this line calls makes these objects, so call it less often, or keep and reuse what it "
               "builds."},
};

/* Returns the row of the job that a piece allocates for, or their count if it is the line's own allocation. */
static size_t job_of(const struct finding_search *search, const struct time_piece *piece)
{
    size_t job = COUNT_OF(jobs);
    struct stack_reader reader = stack_reader_of_piece(search, piece);
    for (struct code_line line; stack_reader_next(&reader, &line) && !line_is_programs_own(search, line);) {
        const char *method = line.frame->method;
        bool is_method = line.code->kind == KIND_JIT || line.code->flags & CODE_BYTECODES;
        if (!is_method || method_is_programs_own(line.code, method, line.frame->file) ||
            text_matches_any(LAMBDA_CLASSES, method))
            continue;
        for (size_t row = 0; row < job; row++)
            job = text_matches_any(jobs[row].globs, method) ? row : job;
    }
    return job;
}

/* Returns the advice for the job with most of a line's allocation, or NULL if the line itself does the most. */
static const char *advice_by_job(const struct finding_search *search, struct code_line line)
{
    double shares[COUNT_OF(jobs) + 1] = {0};
    vector_each (piece, &search->report->time_totals.overheads) {
        if (!overhead_is_in(search, piece, row_of_kind(TIME_ALLOCATION)))
            continue;
        const struct frame *own = stack_reader_find_own(stack_reader_of_piece(search, piece)).frame;
        bool is_at_line = own && line.frame && own->file == line.frame->file && own->line == line.frame->line;
        if (is_at_line || (!own && piece->code->kind == KIND_JIT))
            shares[job_of(search, piece)] += piece_share(search, piece);
    }
    size_t greatest = COUNT_OF(jobs);
    for (size_t row = 0; row < COUNT_OF(jobs); row++)
        greatest = shares[row] > shares[greatest] ? row : greatest;
    return greatest < COUNT_OF(jobs) ? jobs[greatest].advice : NULL;
}

const char *java_allocation_advice(const struct finding_search *search, const struct causes *causes,
                                   struct code_line line)
{
    vector_each (each, &causes->names)
        if (text_starts_with(each->name, "jdk.incubator.vector.") &&
            each->share >= SMALLEST_VECTOR_PART * causes->total)
            return "keep the VectorSpecies in a static final field, so that C2 can hold the vectors in registers.";
    const char *class = causes->names.count ? causes->names.items->name : "";
    if (text_matches_any(TEXT_LIST("java.lang.Long", "java.lang.Integer", "java.lang.Double", "java.lang.Float",
                                   "java.lang.Short", "java.lang.Character"),
                         class))
        return "keep the values in primitive variables, arrays or collections, so that they are not boxed.";
    const char *of_job = advice_by_job(search, line);
    if (of_job)
        return of_job;
    if (text_matches_any(TEXT_LIST("java.lang.String", "java.lang.StringBu*"), class))
        return BUILDER_ADVICE;
    if (text_ends_with(class, "[]"))
        return "reuse one buffer.";
    if (strstr(class, "$$Lambda"))
        return "make the lambda once outside the loop, or let it capture nothing.";
    return "reuse the object, or keep its fields in local variables. C2 removes an allocation only if the object stays "
           "in the compiled method and never merges with another.";
}
