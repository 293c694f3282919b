#include "analyze/findings/inferred_callers.h"

#include "analyze/code/call_targets.h"
#include "analyze/findings/own_line.h"
#include "base/text.h"
#include "profile/model/library_role.h"
#include "recording/references.h"

/* Samples this many bytes from a call show that it runs. */
enum { NEARBY = 48, DEPTH_LIMIT = 5, CALLER_LIMIT = 24, FEWEST_EXECUTIONS = 8 };
#define SMALLEST_FOLLOWED_PART 0.1
#define NEARLY_ALL 0.9

/* A call counts by the first of these measures that the calls have between them. */
enum measure { BY_EXECUTIONS, BY_NEARBY_SAMPLES, BY_SAMPLES_OF_CODE, MEASURE_COUNT };

struct found_call {
    struct code_line line;
    uint32_t offset;
    double counts[MEASURE_COUNT];
};

typedef VECTOR(struct found_call) call_vector;

struct inference {
    struct finding_search *search;
    struct causes *causes;
    bool (*is_passed)(struct code_line line);
    double smallest_share;
};

static bool is_callee(const char *const *globs, const char *name)
{
    AUTO_FREE char *plain = strchr(name, '@') ? string_format("%.*s", (int)strcspn(name, "@"), name) : NULL;
    return text_matches_any(globs, plain ? plain : name);
}

static bool may_call(const struct code *code, const char *const *globs)
{
    if (code->missing || code->kind == KIND_KERNEL || code->kind == KIND_RUNTIME || is_callee(globs, code->name) ||
        (!code->sampled_addresses.count && !code->observed.runs.count))
        return false;
    struct cursor references = cursor_over(code->references);
    for (const char *name; (name = references_next_name(&references));)
        if (is_callee(globs, name))
            return true;
    return false;
}

static void measure_call(const struct code *code, struct found_call *call)
{
    vector_each (run, &code->observed.runs)
        if (run->start <= call->offset && call->offset < run->end)
            call->counts[BY_EXECUTIONS] += (double)run->count;
    vector_each (address, &code->sampled_addresses) {
        double samples = address->event ? 0 : (double)address->tally.samples;
        call->counts[BY_SAMPLES_OF_CODE] += samples;
        if (address->offset + NEARBY >= call->offset && address->offset <= call->offset + NEARBY)
            call->counts[BY_NEARBY_SAMPLES] += samples;
    }
}

/* The caller may be cold, and the cache has then let go of it. So this decodes a copy of its own. */
static void add_calls_in(const struct profile *profile, const struct code *code, const char *const *globs,
                         struct decoder *decoder, call_vector *calls)
{
    AUTO(code_frames_free) struct code_frames frames;
    AUTO(decoded_code_free) struct decoded_code decoded;
    code_frames_open(&frames, code, &profile->store->arena);
    decoded_code_open(&decoded, profile, code, &frames.lines, decoder);
    for (size_t i = 0; i < decoded.instructions.count; i++) {
        const char *name = call_target_name(profile->isa, &decoded, i);
        if (!name || !is_callee(globs, name))
            continue;
        struct found_call call = {.offset = decoded.instructions.items[i].offset};
        call.line = (struct code_line){.code = code, .frame = code_frames_at(&frames, call.offset)};
        measure_call(code, &call);
        vector_push(calls, call);
    }
}

static call_vector find_calls(struct analysis_cache *cache, const char *const *globs)
{
    const struct profile *profile = cache->profile;
    AUTO(vector_free) VECTOR(const struct code *) callers = {0};
    vector_each (code, &profile->codes)
        if (may_call(*code, globs))
            vector_push(&callers, *code);
    vector_sort(&callers, hottest_code_first);
    call_vector calls = {0};
    for (size_t i = 0; i < MIN(callers.count, CALLER_LIMIT); i++)
        add_calls_in(profile, callers.items[i], globs, &cache->decoder, &calls);
    return calls;
}

static struct code_line own_line_of(const struct inference *inference, struct code_line line)
{
    line = own_line_among_inlined(inference->search, line.code, line.frame);
    while (line.frame && inference->is_passed && inference->is_passed(line))
        line = own_line_among_inlined(inference->search, line.code, line.frame->caller);
    return line;
}

static void infer(const struct inference *inference, const char *const *globs, double share, int depth)
{
    AUTO(vector_free) call_vector calls = find_calls(inference->search->cache, globs);
    double totals[MEASURE_COUNT] = {0};
    vector_each (call, &calls)
        for (enum measure measure = 0; measure < MEASURE_COUNT; measure++)
            totals[measure] += call->counts[measure];
    enum measure measure = totals[BY_EXECUTIONS] >= (double)FEWEST_EXECUTIONS ? BY_EXECUTIONS
                           : totals[BY_NEARBY_SAMPLES] > 0                    ? BY_NEARBY_SAMPLES
                                                                              : BY_SAMPLES_OF_CODE;
    AUTO(causes_free) struct causes libraries = {0};
    vector_each (call, &calls) {
        double part = totals[measure] > 0 ? share * call->counts[measure] / totals[measure] : 0;
        struct code_line own = own_line_of(inference, call->line);
        if (!own.frame) {
            causes_add_name(&libraries, call->line.code->name, part);
        } else if (part > 0) {
            causes_add_line(inference->causes, own, (struct code_place){.code = own.code, .offset = call->offset},
                            part);
            inference->causes->inferred += part;
        }
    }
    vector_each (library, &libraries.names)
        if (depth < DEPTH_LIMIT && library->share >= inference->smallest_share)
            infer(inference, TEXT_LIST(library->name), library->share, depth + 1);
}

void causes_infer(struct finding_search *search, struct causes *causes, const char *const *globs, double share,
                  bool (*is_passed)(struct code_line line))
{
    struct inference inference = {
        .search = search, .causes = causes, .is_passed = is_passed, .smallest_share = SMALLEST_FOLLOWED_PART * share};
    if (share > 0)
        infer(&inference, globs, share, 1);
}

struct code_line walked_caller_of(const struct finding_search *search, const struct code *callee)
{
    AUTO(vector_free) call_vector calls = find_calls(search->cache, TEXT_LIST(callee->name));
    AUTO(causes_free) struct causes callers = {0};
    vector_each (call, &calls) {
        callers.total += call->counts[BY_EXECUTIONS];
        causes_add_line(&callers, own_line_among_inlined(search, call->line.code, call->line.frame),
                        (struct code_place){0}, call->counts[BY_EXECUTIONS]);
    }
    causes_sort(&callers);
    bool is_clear = callers.lines.count && callers.total >= (double)FEWEST_EXECUTIONS &&
                    callers.lines.items->share >= NEARLY_ALL * callers.total;
    return is_clear ? callers.lines.items->line : (struct code_line){0};
}

bool program_has_call(const struct profile *profile, const char *const *globs)
{
    vector_each (code, &profile->codes)
        if (((*code)->kind == KIND_JIT || method_is_programs_own(*code, (*code)->name, NULL)) && may_call(*code, globs))
            return true;
    return false;
}
