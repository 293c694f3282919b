/* Finds HotSpot's GC barriers by their shapes and by what they call, since their offsets move between JDKs. */
#include "analyze/idioms/common/noting.h"
#include "analyze/idioms/common/patterns.h"
#include "analyze/idioms/hotspot/finders.h"

enum {
    BARRIER_SIZE_LIMIT = 200,
    SMALLEST_CARD_SHIFT = 7,
    LARGEST_CARD_SHIFT = 10,
    SMALLEST_REGION_SHIFT = 20,
    LARGEST_REGION_SHIFT = 29
};

static bool calls_barrier(const struct code_analysis *analysis, uint32_t index)
{
    return GOES_TO(analysis, index, "write_ref_field", "g1_wb_", "g1_pre_barrier", "g1_post_barrier",
                   "ZBarrierSetRuntime::", "ShenandoahRuntime::", "load_reference_barrier", "shenandoah_pre_barrier",
                   "load_barrier_on_oop", "store_barrier_on_oop") &&
           !GOES_TO(analysis, index, "array", "clone");
}

static uint32_t shift_within(const struct code_analysis *analysis, struct value value, int64_t least, int64_t most)
{
    uint32_t shift = made_by(analysis, value, VERB_SHIFT_RIGHT);
    return shift != NO_INDEX && analysis->operations[shift].constant >= least &&
                   analysis->operations[shift].constant <= most
               ? shift
               : NO_INDEX;
}

/*
 * A card is the byte at a fixed base plus an address divided by the card size. Returns the shift that divides, or
 * NO_INDEX if the instruction accesses no card.
 */
static uint32_t card_shift(const struct code_analysis *analysis, uint32_t index)
{
    const struct operation *operation = &analysis->operations[index];
    if (!operation_accesses_memory(operation) || operation->memory.size != 1)
        return NO_INDEX;
    struct address address = address_of(analysis, index);
    const struct line_frame *frame = analysis_frame(analysis, index);
    if (address.offset || address.object.id != VALUE_CONSTANT ||
        (frame && frame->detail && strstr(frame->detail, "Unsafe::putByte")))
        return NO_INDEX;
    return shift_within(analysis, address.index, SMALLEST_CARD_SHIFT, LARGEST_CARD_SHIFT);
}

/*
 * After its call, a barrier only restores registers and jumps back. C2 may copy the program's next instructions to
 * there. Returns where such a copy starts, or NO_INDEX.
 */
static uint32_t start_of_copy(const struct code_analysis *analysis, struct block_range range)
{
    each_instruction_in (i, analysis, range) {
        if (i + 1 == analysis->count || !calls_barrier(analysis, i))
            continue;
        for (uint32_t next = i + 1; next < analysis_block(analysis, i + 1)->end; next++)
            if (is_branch(analysis, next) ||
                (operation_accesses_memory(&analysis->operations[next]) && !operands_of(analysis, next)->is_on_stack &&
                 !accesses_thread(analysis, next)))
                return i + 1;
    }
    return NO_INDEX;
}

static bool is_in_copy(const struct code_analysis *analysis, uint32_t index, uint32_t start)
{
    if (start == NO_INDEX)
        return false;
    uint32_t first = analysis->facts[start].block, own = analysis->facts[index].block;
    return own == first ? index >= start : flow_graph_dominates(&analysis->graph, first, own);
}

/* Notes a barrier's blocks. Those that do not directly follow the branch are its slow path. */
static void note_blocks(struct code_analysis *analysis, uint32_t branch, struct block_range range,
                        struct idiom_note note)
{
    uint32_t in_line = analysis->facts[branch].block + 1, copy = start_of_copy(analysis, range);
    /* C2 may fold a later null check into the barrier's own. The trap for that check is not part of the barrier. */
    each_instruction_in (i, analysis, range)
        if (!analysis->decoded->instructions.items[analysis_block(analysis, i)->end - 1].never_returns &&
            !is_in_copy(analysis, i, copy))
            note_instruction(analysis, i, note);
    while (in_line < analysis->graph.blocks.count && flow_graph_dominates(&analysis->graph, *range.first, in_line))
        in_line++;
    each_instruction_in (i, analysis, range)
        analysis->facts[i].is_slow_path = i < branch || analysis->facts[i].block >= in_line;
}

static enum side nonzero_side(const struct code_analysis *analysis, uint32_t branch)
{
    return analysis->operations[branch].condition == IF_EQUAL ? FALLS_THROUGH : TAKEN;
}

/* G1 and Shenandoah test a flag in the thread, which is set while they mark or move objects. */
static void find_flagged_barrier(struct code_analysis *analysis, uint32_t branch, uint32_t comparison)
{
    uint32_t reader = load_of_input(analysis, comparison, 0);
    if (!accesses_thread(analysis, reader) || analysis->operations[reader].memory.size != 1)
        return;
    struct block_range range = side_blocks(analysis, branch, nonzero_side(analysis, branch), BARRIER_SIZE_LIMIT);
    const char *text = NULL;
    each_instruction_in (i, analysis, range) {
        /* The call has no name if libjvm is stripped, but only a barrier adds to a queue in the thread. */
        bool fills_queue = accesses_thread(analysis, i) && analysis->operations[i].memory.writes &&
                           operands_of(analysis, i)->result.offset == -(int32_t)sizeof(uint64_t);
        if (GOES_TO(analysis, i, "load_reference"))
            text = "load barrier";
        else if (!text && (fills_queue || calls_barrier(analysis, i)))
            text = "pre-write barrier";
    }
    if (!text)
        return;
    struct idiom_note note = {.kind = NOTE_GC_BARRIER, .text = text};
    note_decision(analysis, branch, note);
    note_instruction(analysis, reader, note);
    note_blocks(analysis, branch, range, note);
}

/* G1 first asks whether a reference and its holder are in different regions: (a ^ b) >> region size. */
static void find_region_barrier(struct code_analysis *analysis, uint32_t branch, uint32_t comparison)
{
    struct idiom_note note = {.kind = NOTE_GC_BARRIER, .text = "post-write barrier"};
    const struct operands *compared = operands_of(analysis, comparison);
    uint32_t shift =
        shift_within(analysis, compares_with_zero(analysis, comparison) ? compared->inputs[0] : compared->result,
                     SMALLEST_REGION_SHIFT, LARGEST_REGION_SHIFT);
    uint32_t difference =
        shift == NO_INDEX ? NO_INDEX : made_by(analysis, operands_of(analysis, shift)->inputs[0], VERB_XOR);
    if (difference == NO_INDEX)
        return;
    struct block_range range = side_blocks(analysis, branch, nonzero_side(analysis, branch), BARRIER_SIZE_LIMIT);
    const struct value *references = operands_of(analysis, difference)->inputs;
    bool finds_card = false, calls_runtime = false;
    each_instruction_in (i, analysis, range) {
        struct value holder = operands_of(analysis, i)->inputs[0];
        finds_card |=
            shift_within(analysis, operands_of(analysis, i)->result, SMALLEST_CARD_SHIFT, LARGEST_CARD_SHIFT) == i &&
            (values_equal(holder, references[0]) || values_equal(holder, references[1]));
        finds_card |= GOES_TO(analysis, i, "g1_post_barrier");
        calls_runtime |= calls_barrier(analysis, i) || analysis->operations[i].verb == VERB_FENCE ||
                         card_shift(analysis, i) != NO_INDEX;
    }
    if (!finds_card || !calls_runtime)
        return;
    note_with_setup(analysis, difference, note);
    note_with_setup(analysis, shift, note);
    note_decision(analysis, branch, note);
    note_blocks(analysis, branch, range, note);
}

/* ZGC's fast path tests bits in the reference itself, and falls through. */
static void find_z_barrier(struct code_analysis *analysis, uint32_t branch, uint32_t comparison)
{
    struct block_range range = side_blocks(analysis, branch, TAKEN, BARRIER_SIZE_LIMIT);
    uint32_t start = side_start(analysis, branch, TAKEN), end = path_end(analysis, start);
    bool is_load = GOES_TO(analysis, end, "load_barrier_on_oop") && calls_barrier(analysis, end), is_store = false;
    /* A store barrier tries its buffer before it calls. The range holds only that stub, since stubs do not nest. */
    if (!is_load && range.first && analysis->operations[comparison].verb == VERB_TEST &&
        analysis->operations[comparison].memory.reads) {
        each_instruction_in (i, analysis, range) {
            is_store |= GOES_TO(analysis, i, "store_barrier_on_oop");
            if (analysis_instruction(analysis, i)->flow == FLOW_RETURN || start < branch)
                return;
        }
    }
    if (!range.first || !(is_load || is_store))
        return;
    struct idiom_note note = {.kind = NOTE_GC_BARRIER, .text = is_load ? "load barrier" : "store barrier"};
    note_instruction(analysis, comparison, note);
    note_instruction(analysis, branch, note);
    note_blocks(analysis, branch, range, note);
}

static void find_card_mark(struct code_analysis *analysis, uint32_t index)
{
    struct idiom_note note = {.kind = NOTE_GC_BARRIER, .text = "card mark"};
    uint32_t shift = card_shift(analysis, index);
    if (shift == NO_INDEX)
        return;
    note_with_setup(analysis, shift, note);
    note_with_setup(analysis, made_by(analysis, operands_of(analysis, index)->base, VERB_ADDRESS), note);
    note_with_setup(analysis, index, note);
    /* With UseCondCardMark, a card is read first. */
    uint32_t branch = analysis_block(analysis, index)->end - 1, comparison = comparison_of(analysis, branch);
    if (comparison != NO_INDEX && (load_of_input(analysis, comparison, 0) == index || comparison == index))
        note_decision(analysis, branch, note);
}

void find_gc_barriers(struct code_analysis *analysis)
{
    for (uint32_t i = 0; i < analysis->count; i++) {
        uint32_t comparison = comparison_of(analysis, i);
        if (comparison == NO_INDEX || analysis->facts[i].kinds & JVM_MACHINERY)
            continue;
        find_flagged_barrier(analysis, i, comparison);
        find_region_barrier(analysis, i, comparison);
        find_z_barrier(analysis, i, comparison);
    }
    for (uint32_t i = 0; i < analysis->count; i++) {
        find_card_mark(analysis, i);
        if (calls_barrier(analysis, i))
            analysis_add_note(analysis, i, NOTE_GC_BARRIER, NULL);
    }
}
