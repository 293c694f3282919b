/* HotSpot's GC barriers. Their offsets move between JDKs, so they are known by their shapes and by what they call. */
#include "analyze/idioms/idiom_parts.h"
#include "base/text.h"

enum {
    BARRIER_SIZE_LIMIT = 200,
    SMALLEST_CARD_SHIFT = 7,
    LARGEST_CARD_SHIFT = 10,
    SMALLEST_REGION_SHIFT = 20,
    LARGEST_REGION_SHIFT = 29
};

static bool calls_barrier(const struct insight *insight, uint32_t index)
{
    return GOES_TO(insight, index, "write_ref_field", "g1_wb_", "g1_pre_barrier", "g1_post_barrier",
                   "ZBarrierSetRuntime::", "ShenandoahRuntime::", "load_reference_barrier", "shenandoah_pre_barrier",
                   "load_barrier_on_oop", "store_barrier_on_oop") &&
           !GOES_TO(insight, index, "array", "clone");
}

static uint32_t shift_within(const struct insight *insight, struct value value, int64_t least, int64_t most)
{
    uint32_t shift = made_by(insight, value, VERB_SHIFT_RIGHT);
    return shift != NO_INDEX && insight->operations[shift].constant >= least &&
                   insight->operations[shift].constant <= most
               ? shift
               : NO_INDEX;
}

/* A card is the byte at a fixed base plus an address over the card size. Returns that shift, or NO_INDEX. */
static uint32_t card_shift(const struct insight *insight, uint32_t index)
{
    const struct operation *operation = &insight->operations[index];
    if (!operation_accesses_memory(operation) || operation->memory.size != 1)
        return NO_INDEX;
    struct address address = address_of(insight, index);
    const struct line_frame *frame = insight_frame(insight, index);
    if (address.offset || address.object.id != VALUE_CONSTANT ||
        (frame && frame->detail && strstr(frame->detail, "Unsafe::putByte")))
        return NO_INDEX;
    return shift_within(insight, address.index, SMALLEST_CARD_SHIFT, LARGEST_CARD_SHIFT);
}

/* Whatever is not in line is a slow path. */
static void mark_blocks(struct insight *insight, uint32_t branch, struct block_range range, struct mark mark)
{
    uint32_t in_line = insight->each[branch].block + 1;
    /* C2 may fold a later check for null into the barrier's own, and the trap for that is none of the barrier. */
    each_instruction_in (i, insight, range)
        if (!insight->study->instructions.items[insight_block(insight, i)->end - 1].never_returns)
            mark_plainly(insight, i, mark);
    while (in_line < insight->graph.blocks.count && flow_graph_dominates(&insight->graph, *range.first, in_line))
        in_line++;
    each_instruction_in (i, insight, range)
        insight->each[i].is_slow_path = i < branch || insight->each[i].block >= in_line;
}

static enum side nonzero_side(const struct insight *insight, uint32_t branch)
{
    return insight->operations[branch].condition == IF_EQUAL ? FALLS_THROUGH : TAKEN;
}

/* G1 and Shenandoah test a flag in the thread, which is set while they mark or move objects. */
static void find_flagged_barrier(struct insight *insight, uint32_t branch, uint32_t comparison)
{
    uint32_t reader = reader_for(insight, comparison, 0);
    if (!accesses_thread(insight, reader) || insight->operations[reader].memory.size != 1)
        return;
    struct block_range range = side_blocks(insight, branch, nonzero_side(insight, branch), BARRIER_SIZE_LIMIT);
    const char *text = NULL;
    each_instruction_in (i, insight, range) {
        /* The call has no name if libjvm is stripped, but only a barrier adds to a queue in the thread. */
        bool fills_queue = accesses_thread(insight, i) && insight->operations[i].memory.writes &&
                           operands_of(insight, i)->result.offset == -(int32_t)sizeof(uint64_t);
        if (GOES_TO(insight, i, "load_reference"))
            text = "load barrier";
        else if (!text && (fills_queue || calls_barrier(insight, i)))
            text = "pre-write barrier";
    }
    if (!text)
        return;
    mark_decision(insight, branch, (struct mark){NOTE_GC_BARRIER, text});
    mark_plainly(insight, reader, (struct mark){NOTE_GC_BARRIER, text});
    mark_blocks(insight, branch, range, (struct mark){NOTE_GC_BARRIER, text});
}

/* G1 first asks whether a reference and its holder are in different regions: (a ^ b) >> region size. */
static void find_region_barrier(struct insight *insight, uint32_t branch, uint32_t comparison)
{
    struct mark mark = {NOTE_GC_BARRIER, "post-write barrier"};
    const struct operands *compared = operands_of(insight, comparison);
    uint32_t shift =
        shift_within(insight, compares_with_zero(insight, comparison) ? compared->inputs[0] : compared->result,
                     SMALLEST_REGION_SHIFT, LARGEST_REGION_SHIFT);
    uint32_t difference =
        shift == NO_INDEX ? NO_INDEX : made_by(insight, operands_of(insight, shift)->inputs[0], VERB_XOR);
    if (difference == NO_INDEX)
        return;
    struct block_range range = side_blocks(insight, branch, nonzero_side(insight, branch), BARRIER_SIZE_LIMIT);
    const struct value *references = operands_of(insight, difference)->inputs;
    bool finds_card = false, calls_runtime = false;
    each_instruction_in (i, insight, range) {
        struct value holder = operands_of(insight, i)->inputs[0];
        finds_card |=
            shift_within(insight, operands_of(insight, i)->result, SMALLEST_CARD_SHIFT, LARGEST_CARD_SHIFT) == i &&
            (values_equal(holder, references[0]) || values_equal(holder, references[1]));
        finds_card |= GOES_TO(insight, i, "g1_post_barrier");
        calls_runtime |= calls_barrier(insight, i) || insight->operations[i].verb == VERB_FENCE ||
                         card_shift(insight, i) != NO_INDEX;
    }
    if (!finds_card || !calls_runtime)
        return;
    mark_instruction(insight, difference, mark);
    mark_instruction(insight, shift, mark);
    mark_decision(insight, branch, mark);
    mark_blocks(insight, branch, range, mark);
}

/* The fast path of Z is a test of the reference's own bits, which falls through. */
static void find_coloured_barrier(struct insight *insight, uint32_t branch, uint32_t comparison)
{
    struct block_range range = side_blocks(insight, branch, TAKEN, BARRIER_SIZE_LIMIT);
    uint32_t start = side_start(insight, branch, TAKEN), end = path_end(insight, start);
    bool is_load = GOES_TO(insight, end, "load_barrier_on_oop") && calls_barrier(insight, end), is_store = false;
    /* A store tries its buffer before it calls. Only that stub is in the range, since stubs hold no others. */
    if (!is_load && range.first && insight->operations[comparison].verb == VERB_TEST &&
        insight->operations[comparison].memory.reads) {
        each_instruction_in (i, insight, range) {
            is_store |= GOES_TO(insight, i, "store_barrier_on_oop");
            if (insight_instruction(insight, i)->flow == FLOW_RETURN || start < branch)
                return;
        }
    }
    if (!range.first || !(is_load || is_store))
        return;
    struct mark mark = {NOTE_GC_BARRIER, is_load ? "load barrier" : "store barrier"};
    mark_plainly(insight, comparison, mark);
    mark_plainly(insight, branch, mark);
    mark_blocks(insight, branch, range, mark);
}

static void find_card_mark(struct insight *insight, uint32_t index)
{
    struct mark mark = {NOTE_GC_BARRIER, "card mark"};
    uint32_t shift = card_shift(insight, index);
    if (shift == NO_INDEX)
        return;
    mark_instruction(insight, shift, mark);
    mark_instruction(insight, made_by(insight, operands_of(insight, index)->base, VERB_ADDRESS), mark);
    mark_instruction(insight, index, mark);
    /* With UseCondCardMark, a card is read first. */
    uint32_t branch = insight_block(insight, index)->end - 1, comparison = comparison_of(insight, branch);
    if (comparison != NO_INDEX && (reader_for(insight, comparison, 0) == index || comparison == index))
        mark_decision(insight, branch, mark);
}

void find_gc_barriers(struct insight *insight)
{
    for (uint32_t i = 0; i < insight->count; i++) {
        uint32_t comparison = comparison_of(insight, i);
        if (comparison == NO_INDEX || insight->each[i].kinds & JVM_MACHINERY)
            continue;
        find_flagged_barrier(insight, i, comparison);
        find_region_barrier(insight, i, comparison);
        find_coloured_barrier(insight, i, comparison);
    }
    for (uint32_t i = 0; i < insight->count; i++) {
        find_card_mark(insight, i);
        if (calls_barrier(insight, i))
            insight_note(insight, i, NOTE_GC_BARRIER, NULL);
    }
}
