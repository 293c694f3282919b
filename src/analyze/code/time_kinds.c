#include "analyze/code/time_kinds.h"

#include "profile/model/thread_role.h"

/* Accesses that keep within this many bytes find their data in the nearest cache. */
enum { CACHED_FOOTPRINT = 32 << 10 };
#define FEW_NEW_LINES 0.1

enum { STALL_REACH = 5, WAY_LIMIT = 4, STRAY_SAMPLES = 2 };

struct known_purpose {
    struct function_purpose purpose;
    bool is_known;
};

/*
 * Without its check, the next access would wait for the object just as long, unless it is the same object each time.
 * A lock or a call has a cost of its own, so its touch counts as a wait only where it is seen to miss the cache.
 */
static bool waits_for_object(const struct instruction_facts *own)
{
    const struct observed *observed = own->observed;
    if (!own->is_first_touch || (observed && observed->new_lines < FEW_NEW_LINES))
        return false;
    return !(own->kinds & JVM_MACHINERY) ||
           (observed && observed_is_scattered(observed) && observed->footprint > CACHED_FOOTPRINT);
}

static bool may_stall(const struct code_analysis *analysis, uint32_t index)
{
    const struct operation *operation = &analysis->operations[index];
    const struct observed *observed = analysis->facts[index].observed;
    if (analysis->facts[index].kinds & NOTE_BIT(NOTE_SAFEPOINT_POLL))
        return false;
    if (analysis_instruction(analysis, index)->flow == FLOW_BRANCH)
        return !(observed && observed->mispredicted < PREDICTABLE_SHARE);
    return operation->verb == VERB_DIVIDE || operation->verb == VERB_FENCE ||
           (operation->memory.reads && !analysis->values.operands[index].is_on_stack &&
            operation->memory.base != analysis->semantics->thread);
}

/* Looks back along every way in, for `reach` instructions. */
static bool follows_stall(const struct code_analysis *analysis, uint32_t index, uint32_t reach)
{
    const struct block *block = analysis_block(analysis, index);
    for (; reach && index > block->first; reach--)
        if (may_stall(analysis, --index))
            return true;
    for (uint32_t i = 0; reach && i < MIN(block->predecessor_count, WAY_LIMIT); i++) {
        uint32_t last =
            analysis->graph.blocks.items[analysis->graph.predecessors[block->first_predecessor + i]].end - 1;
        if (!analysis->facts[last].is_slow_path &&
            (may_stall(analysis, last) || follows_stall(analysis, last, reach - 1)))
            return true;
    }
    return false;
}

/*
 * A poll reads what is always in the cache, and nothing waits for it. Just after a load or a branch, it retires
 * together with that, and its samples are that neighbour's. A stray sample or two is what any instruction gets.
 */
static bool has_neighbours_time(const struct code_analysis *analysis, uint32_t index)
{
    const struct instruction_facts *own = &analysis->facts[index];
    if (!(own->kinds & NOTE_BIT(NOTE_SAFEPOINT_POLL)) || own->is_slow_path)
        return false;
    const struct instruction_samples *sampled = decoded_code_samples(analysis->decoded, index);
    return sampled && sampled->blamed->samples > STRAY_SAMPLES && follows_stall(analysis, index, STALL_REACH);
}

static enum time_kind kind_of_instruction(const struct code_analysis *analysis, uint32_t index)
{
    const struct instruction_facts *own = &analysis->facts[index];
    if (waits_for_object(own) || has_neighbours_time(analysis, index))
        return TIME_WORK;
    for (const struct note *note = own->notes; note; note = note->next) {
        /* An implicit null check or a folded reload costs nothing, since its instruction has work of its own. */
        bool costs_nothing = note->kind == NOTE_NULL_CHECK
                                 ? own->fault_handler != NO_INDEX
                                 : note->kind == NOTE_SPILL && analysis->operations[index].verb != VERB_COPY &&
                                       analysis->operations[index].verb != VERB_STORE;
        if (note_kinds[note->kind].time != TIME_WORK && !costs_nothing)
            return note_kinds[note->kind].time;
        /* A check that is folded into a load waits for that load. */
        if (note->kind == NOTE_ARRAY_LENGTH || note->kind == NOTE_ARRAY_ELEMENT || note->kind == NOTE_FIELD)
            return TIME_WORK;
    }
    return own->is_frame ? TIME_CALLS : TIME_WORK;
}

void time_kinds_assign(struct code_analysis *analysis)
{
    for (uint32_t i = 0; i < analysis->count; i++)
        analysis->facts[i].time_kind =
            (uint8_t)(analysis->semantics ? kind_of_instruction(analysis, i) : TIME_UNEXAMINED);
}

struct function_purpose time_judge_purpose(struct time_judge *judge, const struct code *code)
{
    if (!judge->purposes)
        judge->purposes = memory_zeroed(judge->profile->codes.count, sizeof *judge->purposes);
    struct known_purpose *known = &judge->purposes[code->number];
    if (!known->is_known)
        *known = (struct known_purpose){.purpose = function_purpose_of(code), .is_known = true};
    return known->purpose;
}

static struct time_class judge_in_kernel(struct time_judge *judge, const struct call_path *path, struct time_class own)
{
    struct caller_walk walk = calls_walk(&judge->profile->calls, path);
    for (const struct call_site *site; (site = caller_walk_next(&walk)) && site->code->kind == KIND_KERNEL;) {
        struct function_purpose caller = time_judge_purpose(judge, site->code);
        if (caller.standing == FUNCTION_ENTERS_KERNEL)
            return caller.time;
    }
    return own;
}

/* These are jobs of their own, whatever set them off. */
static bool is_whole_job(struct time_class time)
{
    return time.part == PART_COLLECTOR || time.part == PART_COMPILER || time.part == PART_CLASS_LOADING ||
           time.part == PART_AGENTS;
}

/* Short of a whole job, the outermost purpose holds: an exception's stack trace is allocated for the exception. */
static struct time_class judge_by_callers(struct time_judge *judge, const struct call_path *path,
                                          struct function_purpose found)
{
    struct caller_walk walk = calls_walk(&judge->profile->calls, path);
    for (const struct call_site *site; !is_whole_job(found.time) && (site = caller_walk_next(&walk));) {
        struct function_purpose caller = time_judge_purpose(judge, site->code);
        if (caller.standing == FUNCTION_OF_PROGRAM)
            break;
        bool is_vague = caller.time.kind == TIME_WORK || caller.time.part == PART_OTHER_RUNTIME;
        /* A runtime's own malloc is not the program's, but the memcpy that it does for the program is. */
        bool is_runtimes_own = caller.time.part == PART_OTHER_RUNTIME && found.standing == FUNCTION_OF_LIBRARY &&
                               found.time.kind != TIME_WORK;
        if (!is_vague || is_runtimes_own)
            found = caller;
    }
    return found.time;
}

struct time_class time_judge_path(struct time_judge *judge, const struct call_path *path)
{
    struct function_purpose own = time_judge_purpose(judge, path->code);
    if (own.standing == FUNCTION_OF_PROGRAM || own.standing == FUNCTION_ENTERS_KERNEL)
        return own.time;
    if (own.standing == FUNCTION_OF_KERNEL)
        return judge_in_kernel(judge, path, own.time);
    if (path->role == THREAD_OF_COLLECTOR || path->role == THREAD_OF_COMPILER)
        return (struct time_class){.kind = TIME_RUNTIME,
                                   .part = path->role == THREAD_OF_COLLECTOR ? PART_COLLECTOR : PART_COMPILER};
    return judge_by_callers(judge, path, own);
}

struct time_class time_class_at(struct time_class of_path, const struct code_analysis *analysis, size_t instruction)
{
    if (of_path.kind != TIME_WORK)
        return of_path;
    return (struct time_class){.kind = analysis ? analysis->facts[instruction].time_kind : TIME_UNEXAMINED};
}

void time_judge_free(struct time_judge *judge)
{
    free(TAKE(judge->purposes));
}
