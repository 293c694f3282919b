/* HotSpot: a branch is known by where its slow side ends. */
#include "analyze/idioms/idiom_parts.h"
#include "base/text.h"

/* The program's own tests end in traps too, but those have other reasons. */
static void note_check(struct insight *insight, uint32_t branch, const char *reason)
{
    uint32_t comparison = comparison_of(insight, branch);
    if (comparison == NO_INDEX)
        return;
    if (text_equal(reason, "range_check"))
        mark_decision(insight, branch, (struct mark){NOTE_RANGE_CHECK});
    if (text_equal(reason, "null_check") && compares_with_zero(insight, comparison))
        mark_decision(insight, branch, (struct mark){NOTE_NULL_CHECK});
    if (text_ends_with(reason, "predicate") && is_unsigned(insight, branch) &&
        insight->operations[comparison].verb == VERB_COMPARE)
        mark_decision(insight, branch, (struct mark){NOTE_RANGE_CHECK, "range check for a whole loop"});
}

static struct mark trap_mark(struct insight *insight, const char *reason)
{
    return (struct mark){NOTE_UNCOMMON_TRAP,
                         *reason ? arena_format(&insight->arena, "uncommon trap (%s)", reason) : NULL};
}

static void note_side(struct insight *insight, uint32_t branch, enum side side)
{
    uint32_t start = side_start(insight, branch, side), end = path_end(insight, start);
    const char *reason = trap_reason(insight, end);
    /* A fast side that runs straight into a trap does work of its own first, and is the longer way. */
    if (reason && (side == TAKEN || !trap_reason(insight, path_end(insight, side_start(insight, branch, TAKEN))))) {
        struct mark mark = trap_mark(insight, reason);
        note_check(insight, branch, reason);
        if (side == FALLS_THROUGH)
            mark.text = arena_format(&insight->arena, "else %s", mark.text ? mark.text : note_kinds[mark.kind].title);
        mark_plainly(insight, branch, mark);
    } else if (side == TAKEN && GOES_TO(insight, end, "throw_range_check_failed", "throw_index_exception")) {
        mark_decision(insight, branch, (struct mark){NOTE_RANGE_CHECK});
        mark_slow_path(insight, start, false, (struct mark){NOTE_RANGE_CHECK});
    } else if (side == TAKEN && is_unsigned(insight, branch) && GOES_TO(insight, end, "predicate_failed_trap")) {
        mark_decision(insight, branch, (struct mark){NOTE_RANGE_CHECK});
    }
}

void find_slow_paths(struct insight *insight)
{
    for (uint32_t i = 0; i < insight->count; i++) {
        const char *reason = insight_instruction(insight, i)->flow == FLOW_CALL ? trap_reason(insight, i) : NULL;
        if (reason)
            mark_plainly(insight, i, trap_mark(insight, reason));
        for (uint32_t at = insight_block(insight, i)->first; reason && at <= i; at++)
            insight->each[at].is_slow_path = true;
        if (is_branch(insight, i)) {
            note_side(insight, i, TAKEN);
            note_side(insight, i, FALLS_THROUGH);
        }
        if (insight->each[i].fault_handler != NO_INDEX && operation_accesses_memory(&insight->operations[i]))
            insight_note(insight, i, NOTE_NULL_CHECK, NULL);
    }
}
