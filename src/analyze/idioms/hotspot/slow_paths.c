/* Finds HotSpot's uncommon traps, range checks and null checks, by where the slow side of each branch ends. */
#include "analyze/idioms/common/noting.h"
#include "analyze/idioms/common/patterns.h"
#include "analyze/idioms/hotspot/finders.h"
#include "base/text.h"

/* The program's own tests end in traps too, but those have other reasons. */
static void note_check(struct code_analysis *analysis, uint32_t branch, const char *reason)
{
    uint32_t comparison = comparison_of(analysis, branch);
    if (comparison == NO_INDEX)
        return;
    if (text_equal(reason, "range_check"))
        note_decision(analysis, branch, (struct idiom_note){.kind = NOTE_RANGE_CHECK});
    if (text_equal(reason, "null_check") && compares_with_zero(analysis, comparison))
        note_decision(analysis, branch, (struct idiom_note){.kind = NOTE_NULL_CHECK});
    if (text_ends_with(reason, "predicate") && is_unsigned(analysis, branch) &&
        (analysis->operations[comparison].verb == VERB_COMPARE || compares_with_zero(analysis, comparison)))
        note_decision(analysis, branch,
                      (struct idiom_note){.kind = NOTE_RANGE_CHECK, .text = "range check for a whole loop"});
}

static struct idiom_note trap_note(struct code_analysis *analysis, const char *reason)
{
    return (struct idiom_note){.kind = NOTE_UNCOMMON_TRAP,
                               .text = *reason ? arena_format(&analysis->arena, "uncommon trap (%s)", reason) : NULL};
}

static void note_side(struct code_analysis *analysis, uint32_t branch, enum side side)
{
    uint32_t start = side_start(analysis, branch, side), end = path_end(analysis, start);
    const char *reason = trap_reason(analysis, end);
    /* If both sides end in traps, the taken side is the slow one: the other does work of its own first. */
    if (reason && (side == TAKEN || !trap_reason(analysis, path_end(analysis, side_start(analysis, branch, TAKEN))))) {
        struct idiom_note note = trap_note(analysis, reason);
        note_check(analysis, branch, reason);
        if (side == FALLS_THROUGH)
            note.text = arena_format(&analysis->arena, "else %s", note.text ? note.text : note_kinds[note.kind].title);
        note_instruction(analysis, branch, note);
    } else if (side == TAKEN && GOES_TO(analysis, end, "throw_range_check_failed", "throw_index_exception")) {
        note_decision(analysis, branch, (struct idiom_note){.kind = NOTE_RANGE_CHECK});
        note_slow_path(analysis, start, false, (struct idiom_note){.kind = NOTE_RANGE_CHECK});
    } else if (side == TAKEN && is_unsigned(analysis, branch) && GOES_TO(analysis, end, "predicate_failed_trap")) {
        note_decision(analysis, branch, (struct idiom_note){.kind = NOTE_RANGE_CHECK});
    }
}

void find_slow_paths(struct code_analysis *analysis)
{
    for (uint32_t i = 0; i < analysis->count; i++) {
        const char *reason = analysis_instruction(analysis, i)->flow == FLOW_CALL ? trap_reason(analysis, i) : NULL;
        if (reason)
            note_instruction(analysis, i, trap_note(analysis, reason));
        for (uint32_t at = analysis_block(analysis, i)->first; reason && at <= i; at++)
            analysis->facts[at].is_slow_path = true;
        if (is_branch(analysis, i)) {
            note_side(analysis, i, TAKEN);
            note_side(analysis, i, FALLS_THROUGH);
        }
        if (analysis->facts[i].fault_handler != NO_INDEX && operation_accesses_memory(&analysis->operations[i]))
            analysis_add_note(analysis, i, NOTE_NULL_CHECK, NULL);
    }
}
