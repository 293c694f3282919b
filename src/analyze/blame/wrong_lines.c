#include "analyze/blame/wrong_lines.h"

#include "analyze/idioms/common/patterns.h"
#include "base/text.h"

/* C2 moves a few of a caller's instructions into a callee's loop. If more than this share are, it is not the callee's.
 */
#define MOST_STRANGERS 0.1

struct correcting {
    const struct code_analysis *analysis;
    struct code_frames *frames;
    uint32_t *chosen; /* It has the index of each instruction's frame. */
};

static const struct line_frame *frame_of(const struct correcting *correcting, uint32_t index)
{
    uint32_t frame = correcting->chosen[index];
    return frame == NO_FRAME ? NULL : &correcting->frames->lines.frames.items[frame];
}

static bool is_call_record(const struct line_frame *frame)
{
    return frame->bytecode && text_starts_with(frame->bytecode, "invoke");
}

/* JMH's compiler blackhole keeps a value alive and has no instructions, so those filed under it are its caller's. */
static void leave_blackhole(const struct correcting *correcting, uint32_t index)
{
    const struct line_table *lines = &correcting->frames->lines;
    const struct line_frame *frame = frame_of(correcting, index);
    if (!frame || !frame->detail || !text_ends_with(frame->detail, "Blackhole::consumeCompiler") ||
        analysis_instruction(correcting->analysis, index)->flow == FLOW_CALL)
        return;
    if (frame->caller != NO_FRAME && text_ends_with(lines->methods.items[frame->method].name, "Blackhole::consume"))
        correcting->chosen[index] = frame->caller;
}

/* Tells whether a frame is in the same inlined call as `anchor`, or in a call that this makes. */
static bool is_within(const struct line_table *lines, const struct line_frame *frame, const struct line_frame *anchor)
{
    while (frame->method != anchor->method && frame->caller != NO_FRAME)
        frame = &lines->frames.items[frame->caller];
    return frame->method == anchor->method;
}

static bool is_own(const struct code_analysis *analysis, uint32_t loop, uint32_t index)
{
    return analysis_block(analysis, index)->loop == loop && !analysis->facts[index].is_slow_path;
}

static bool runs_on_each_turn(const struct flow_graph *graph, uint32_t loop, uint32_t block)
{
    const struct block *header = &graph->blocks.items[graph->loops.items[loop].header];
    for (uint32_t i = 0; i < header->predecessor_count; i++) {
        uint32_t from = graph->predecessors[header->first_predecessor + i];
        if (flow_graph_loop_has(graph, loop, from) && !flow_graph_dominates(graph, block, from))
            return false;
    }
    return true;
}

/* A safepoint's record must be exact. It ends where its poll starts, and tells whose loop this is. */
static uint32_t frame_of_poll(const struct correcting *correcting, uint32_t loop, struct block_range blocks)
{
    const struct code_analysis *analysis = correcting->analysis;
    each_instruction_in (i, analysis, blocks)
        if (i && is_own(analysis, loop, i) && analysis->facts[i].kinds & NOTE_BIT(NOTE_SAFEPOINT_POLL) &&
            analysis->operations[i].memory.reads && analysis->operations[i].result == NO_REGISTER &&
            runs_on_each_turn(&analysis->graph, loop, analysis->facts[i].block))
            return line_table_frame_at(&correcting->frames->lines, analysis_offset(analysis, i) - 1);
    return NO_FRAME;
}

/*
 * When C2 inlines a call late, as it does for boxing, it may file much of an unrelated loop under that call, and
 * it files single instructions under any other. Those go back to the method whose loop it is, with no line.
 */
static void return_to_loop(const struct correcting *correcting, uint32_t loop, struct block_range blocks)
{
    const struct code_analysis *analysis = correcting->analysis;
    const struct line_table *lines = &correcting->frames->lines;
    uint32_t anchor = frame_of_poll(correcting, loop, blocks), count = 0, strangers = 0;
    if (anchor == NO_FRAME)
        return;
    struct line_frame owner = lines->frames.items[anchor];
    AUTO(vector_free) VECTOR(uint32_t) misfiled = {0};
    each_instruction_in (i, analysis, blocks) {
        const struct line_frame *frame = is_own(analysis, loop, i) ? frame_of(correcting, i) : NULL;
        count += frame != NULL;
        if (!frame || is_within(lines, frame, &owner))
            continue;
        bool is_call = analysis_instruction(analysis, i)->flow == FLOW_CALL;
        strangers += is_call || !is_call_record(frame);
        if (!is_call && (is_call_record(frame) || !is_within(lines, &owner, frame)))
            vector_push(&misfiled, i);
    }
    if (!misfiled.count || strangers > MOST_STRANGERS * count)
        return;
    uint32_t unknown_line = code_frames_add(
        correcting->frames, (struct line_frame){.caller = owner.caller, .method = owner.method, .bci = -1});
    vector_each (index, &misfiled)
        correcting->chosen[*index] = unknown_line;
}

static bool stays_in_loop(const struct code_analysis *analysis, uint32_t loop, uint32_t index)
{
    const struct block *block = analysis_block(analysis, index);
    return is_branch(analysis, index) && is_own(analysis, loop, index) && !analysis->facts[index].kinds &&
           comparison_of(analysis, index) != NO_INDEX && block->successors[0] != NO_INDEX &&
           block->successors[1] != NO_INDEX && flow_graph_loop_has(&analysis->graph, loop, block->successors[0]) &&
           flow_graph_loop_has(&analysis->graph, loop, block->successors[1]);
}

static bool are_copies(const struct code_analysis *analysis, uint32_t a, uint32_t b)
{
    const struct operation *first = &analysis->operations[comparison_of(analysis, a)],
                           *second = &analysis->operations[comparison_of(analysis, b)];
    return first->opcode == second->opcode && first->constant == second->constant;
}

/*
 * A branch that cannot leave a loop is not the loop's own test. If it has that test's line, and its unrolled copies
 * agree on another, then it has theirs.
 */
static void follow_copies(const struct correcting *correcting, uint32_t loop, struct block_range blocks)
{
    const struct code_analysis *analysis = correcting->analysis;
    AUTO(vector_free) VECTOR(uint32_t) branches = {0};
    const struct line_frame *test = NULL;
    each_instruction_in (i, analysis, blocks) {
        if (stays_in_loop(analysis, loop, i))
            vector_push(&branches, i);
        else if (is_branch(analysis, i) && is_own(analysis, loop, i) && !analysis->facts[i].kinds)
            test = frame_of(correcting, i);
    }
    vector_each (branch, &branches) {
        uint32_t model = NO_INDEX;
        bool agree = line_frames_agree(frame_of(correcting, *branch), test);
        for (const uint32_t *copy = branches.items; agree && copy < branches.items + branches.count; copy++) {
            const struct line_frame *frame = frame_of(correcting, *copy);
            if (!frame || line_frames_agree(frame, test) || !are_copies(analysis, *branch, *copy))
                continue;
            agree = frame->method == test->method &&
                    (model == NO_INDEX || line_frames_agree(frame, frame_of(correcting, model)));
            model = *copy;
        }
        if (agree && model != NO_INDEX)
            correcting->chosen[*branch] = correcting->chosen[comparison_of(analysis, *branch)] =
                correcting->chosen[model];
    }
}

static bool is_array_record(const struct line_frame *frame)
{
    return frame && frame->bytecode &&
           (text_matches("?aload", frame->bytecode) || text_matches("?astore", frame->bytecode));
}

/* Returns the frame of the trap behind a range check, which must be exact, or NO_FRAME. */
static uint32_t frame_of_check(const struct correcting *correcting, uint32_t branch)
{
    const struct code_analysis *analysis = correcting->analysis;
    bool is_check =
        analysis->facts[branch].kinds & NOTE_BIT(NOTE_RANGE_CHECK) && comparison_of(analysis, branch) != NO_INDEX;
    uint32_t trap = is_check ? path_end(analysis, side_start(analysis, branch, TAKEN)) : NO_INDEX;
    return trap != NO_INDEX && is_array_record(frame_of(correcting, trap)) ? correcting->chosen[trap] : NO_FRAME;
}

/* An array's access that is filed under another kind of bytecode takes the line of the check just before it. */
static void follow_range_check(const struct correcting *correcting, uint32_t index)
{
    const struct code_analysis *analysis = correcting->analysis;
    const struct block *block = analysis_block(analysis, index);
    if (!(analysis->facts[index].kinds & NOTE_BIT(NOTE_ARRAY_ELEMENT)) ||
        is_array_record(frame_of(correcting, index)) || !block->first || block->predecessor_count != 1 ||
        block->dominator != analysis->facts[block->first - 1].block)
        return;
    uint32_t branch = block->first - 1, frame = frame_of_check(correcting, branch);
    if (frame == NO_FRAME ||
        line_frames_agree(frame_of(correcting, index), &correcting->frames->lines.frames.items[frame]))
        return;
    const struct value *compared = operands_of(analysis, comparison_of(analysis, branch))->inputs;
    uint32_t used = address_of(analysis, index).index.id;
    if (used && (used == compared[0].id || used == compared[1].id))
        correcting->chosen[index] = frame;
}

static bool are_copies_of_access(const struct code_analysis *analysis, uint32_t a, uint32_t b)
{
    const struct operation *first = &analysis->operations[a], *second = &analysis->operations[b];
    struct address one = address_of(analysis, a), other = address_of(analysis, b);
    return first->opcode == second->opcode && first->memory.writes == second->memory.writes &&
           values_equal(one.object, other.object) && one.index.id == other.index.id;
}

/* A call accesses no array. So an access that is filed under one has the line of its unrolled copies, if they agree. */
static void follow_copies_of_access(const struct correcting *correcting, uint32_t loop, struct block_range blocks)
{
    const struct code_analysis *analysis = correcting->analysis;
    AUTO(vector_free) VECTOR(uint32_t) misfiled = {0};
    AUTO(vector_free) VECTOR(uint32_t) models = {0};
    each_instruction_in (i, analysis, blocks) {
        const struct line_frame *frame = frame_of(correcting, i);
        if (!frame || frame->bci < 0 || !is_own(analysis, loop, i) ||
            !(analysis->facts[i].kinds & NOTE_BIT(NOTE_ARRAY_ELEMENT)))
            continue;
        if (is_call_record(frame))
            vector_push(&misfiled, i);
        else
            vector_push(&models, i);
    }
    vector_each (access, &misfiled) {
        uint32_t model = NO_INDEX;
        bool agree = true;
        vector_each (copy, &models)
            if (are_copies_of_access(analysis, *access, *copy)) {
                agree &=
                    model == NO_INDEX || line_frames_agree(frame_of(correcting, *copy), frame_of(correcting, model));
                model = *copy;
            }
        if (agree && model != NO_INDEX)
            correcting->chosen[*access] = correcting->chosen[model];
    }
}

static void store(const struct correcting *correcting)
{
    const struct code_analysis *analysis = correcting->analysis;
    struct line_table *lines = &correcting->frames->lines;
    struct line_table corrected = {0};
    const struct line_range *range = lines->ranges.items, *end = range + lines->ranges.count;
    for (uint32_t i = 0; i < analysis->count; i++) {
        uint32_t offset = analysis_offset(analysis, i), next = offset + analysis_instruction(analysis, i)->length;
        bool is_changed = correcting->chosen[i] != line_table_frame_at(lines, offset);
        line_table_add_range(&corrected, offset, correcting->chosen[i]);
        for (; range < end && range->offset < next; range++)
            if (!is_changed && range->offset > offset)
                line_table_add_range(&corrected, range->offset, range->frame);
    }
    vector_free(&lines->ranges);
    lines->ranges = corrected.ranges;
}

void wrong_lines_correct(const struct code_analysis *analysis, struct code_frames *frames)
{
    if (analysis->decoded->code->producer != PRODUCER_C2 || !analysis->has_values || !frames->lines.ranges.count)
        return;
    AUTO_FREE uint32_t *chosen = memory_zeroed(analysis->count, sizeof *chosen);
    struct correcting correcting = {.analysis = analysis, .frames = frames, .chosen = chosen};
    for (uint32_t i = 0; i < analysis->count; i++) {
        chosen[i] = line_table_frame_at(&frames->lines, analysis_offset(analysis, i));
        leave_blackhole(&correcting, i);
    }
    for (uint32_t i = 0; i < analysis->count; i++)
        follow_range_check(&correcting, i);
    const struct flow_graph *graph = &analysis->graph;
    for (uint32_t loop = 0; loop < graph->loops.count; loop++) {
        const struct block *header = &graph->blocks.items[graph->loops.items[loop].header];
        struct block_range blocks = {.first = graph->by_rank + header->rank,
                                     .end = graph->by_rank + header->rank + header->dominated_count};
        follow_copies_of_access(&correcting, loop, blocks);
        return_to_loop(&correcting, loop, blocks);
        if (!graph->loops.items[loop].has_inner_loop)
            follow_copies(&correcting, loop, blocks);
    }
    store(&correcting);
}
