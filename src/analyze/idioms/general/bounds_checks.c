/* Finds the bounds checks of Rust and Go, by the panic that their failing side calls. */
#include "analyze/idioms/common/noting.h"
#include "analyze/idioms/common/patterns.h"
#include "analyze/idioms/general/finders.h"
#include "base/text.h"

static bool panics_for_bounds(const struct code_analysis *analysis, uint32_t call)
{
    const char *name = call == NO_INDEX ? NULL : analysis_target(analysis, call);
    return name && text_matches_any(TEXT_LIST("core::panicking::panic_bounds_check*",
                                              "core::slice::index::slice_*_fail*", "runtime.panicIndex*",
                                              "runtime.panicSlice*", "runtime.panicBounds*", "runtime.panicExtend*"),
                                    name);
}

void find_bounds_checks(struct code_analysis *analysis)
{
    struct idiom_note note = {.kind = NOTE_RANGE_CHECK, .text = "bounds check"};
    for (uint32_t i = 0; analysis->decoded->code->kind == KIND_NATIVE && i < analysis->count; i++) {
        if (!is_branch(analysis, i))
            continue;
        bool fails[2];
        for (enum side side = FALLS_THROUGH; side <= TAKEN; side++)
            fails[side] = panics_for_bounds(analysis, path_end(analysis, side_start(analysis, i, side)));
        if (!fails[FALLS_THROUGH] && !fails[TAKEN])
            continue;
        note_decision(analysis, i, note);
        for (enum side side = FALLS_THROUGH; side <= TAKEN; side++)
            if (fails[side])
                note_slow_path(analysis, side_start(analysis, i, side), false, note);
    }
}
