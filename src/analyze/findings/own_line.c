#include "analyze/findings/own_line.h"

#include "analyze/findings/stack_reader.h"
#include "analyze/observed/traffic.h"
#include "base/text.h"

/* A caller stands for the place if it leads there at least this often. */
#define CLEAR_MAJORITY 0.6

enum { CALL_DEPTH_LIMIT = 3 };

struct vote {
    struct code_line line;
    double weight;
};

struct ballot {
    VECTOR(struct vote) votes;
    double total;
};

struct code_line own_line_among_inlined(const struct finding_search *search, const struct code *code,
                                        struct frame *frame)
{
    while (frame && !line_is_programs_own(search, (struct code_line){.code = code, .frame = frame}))
        frame = frame->caller;
    return (struct code_line){.code = code, .frame = frame};
}

static void ballot_add(struct ballot *ballot, struct code_line line, double weight)
{
    ballot->total += weight;
    if (!line.frame)
        return;
    vector_each (vote, &ballot->votes)
        if (vote->line.frame->method == line.frame->method && vote->line.frame->line == line.frame->line) {
            vote->weight += weight;
            return;
        }
    vector_push(&ballot->votes, {.line = line, .weight = weight});
}

static struct code_line ballot_close(struct ballot *ballot)
{
    struct code_line winner = {0};
    vector_each (vote, &ballot->votes)
        if (vote->weight > CLEAR_MAJORITY * ballot->total)
            winner = vote->line;
    vector_free(&ballot->votes);
    return winner;
}

static struct code_line by_stacks(const struct finding_search *search, const struct code *code)
{
    const struct calls *calls = &search->report->profile->calls;
    struct ballot ballot = {0};
    for (const struct call_path *path = NULL; (path = calls_next_path(calls, code, path));) {
        struct caller_walk walk = calls_walk(calls, path);
        struct code_line own = {0};
        for (const struct call_site *site; !own.frame && (site = caller_walk_next(&walk));)
            own = own_line_among_inlined(search, site->code, analysis_cache_call_frame(search->cache, site));
        ballot_add(&ballot, own, path->event ? 0 : (double)path->tally.weight);
    }
    return ballot_close(&ballot);
}

static bool names_code(const char *target, const struct code *code)
{
    const char *rest = target && text_starts_with(target, code->name) ? target + strlen(code->name) : NULL;
    return rest && (!*rest || text_equal(rest, "@plt"));
}

/* Returns how often look-ahead saw an instruction call some code. */
static double calls_seen(const struct code_analysis *analysis, uint32_t index, const struct code *callee)
{
    const struct observed *observed = outcomes_of(analysis, index);
    if (!observed)
        return 0;
    for (size_t i = 0; i < observed->targets.count; i++)
        if (names_code(observed->targets.items[i].name, callee))
            return observed->targets.items[i].share * (double)observed->executions;
    return names_code(analysis_target(analysis, index), callee) ? (double)observed->executions : 0;
}

static struct code_line by_calls(const struct finding_search *search, const struct code *callee, int depth)
{
    struct ballot ballot = {0};
    vector_each (caller, &search->hot) {
        const struct code *code = (*caller)->decoded->code;
        struct code_line further = {0};
        bool looked_further = depth == CALL_DEPTH_LIMIT;
        for (uint32_t i = 0; code->name != callee->name && i < (*caller)->count; i++) {
            double calls = calls_seen(*caller, i, callee);
            if (!(calls > 0))
                continue;
            uint32_t offset = (*caller)->decoded->instructions.items[i].offset;
            struct code_line own =
                own_line_among_inlined(search, code, analysis_cache_frame_at(search->cache, code, offset));
            if (!own.frame && !looked_further) {
                further = by_calls(search, code, depth + 1);
                looked_further = true;
            }
            ballot_add(&ballot, own.frame ? own : further, calls);
        }
    }
    return ballot_close(&ballot);
}

struct code_line own_line_find(const struct finding_search *search, struct code_place place)
{
    struct frame *innermost = analysis_cache_frame_at(search->cache, place.code, place.offset);
    struct code_line own = own_line_among_inlined(search, place.code, innermost);
    if (!own.frame)
        own =
            search->report->profile->calls.has_stacks ? by_stacks(search, place.code) : by_calls(search, place.code, 1);
    return own.frame ? own : (struct code_line){.code = place.code, .frame = innermost};
}
