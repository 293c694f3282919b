#include "analyze/model/diff.h"

#include <stdio.h>

#define SMALLEST_FAILING_SHARE 0.01

struct short_text code_change_name(const struct code_change *change)
{
    static const char *const names[] = {
        [CHANGE_INLINING_LOST] = "inlining-lost",
        [CHANGE_INLINING_GAINED] = "inlining-gained",
        [CHANGE_CALL_APPEARED] = "call-appeared",
        [CHANGE_CALL_VANISHED] = "call-vanished",
        [CHANGE_VECTORISATION_LOST] = "vectorisation-lost",
        [CHANGE_VECTORISATION_GAINED] = "vectorisation-gained",
        [CHANGE_VECTOR_WIDTH] = "vector-width",
        [CHANGE_UNROLL] = "unroll",
        [CHANGE_TIER] = "tier",
        [CHANGE_GC_BARRIER_CHANGED] = "gc-barrier-changed",
        [CHANGE_OPERANDS] = "operands",
        [CHANGE_PREDICTABILITY] = "predictability",
        [CHANGE_ACCESS_PATTERN] = "access-pattern",
        [CHANGE_FOOTPRINT] = "footprint",
        [CHANGE_TARGETS] = "targets",
        [CHANGE_NEW] = "new",
        [CHANGE_GONE] = "gone",
        [CHANGE_NOTE_APPEARED] = "-appeared",
        [CHANGE_NOTE_VANISHED] = "-vanished",
    };
    bool is_of_note = change->kind == CHANGE_NOTE_APPEARED || change->kind == CHANGE_NOTE_VANISHED;
    struct short_text name;
    snprintf(name.text, sizeof name.text, "%s%s", is_of_note ? note_kinds[change->note].name : "", names[change->kind]);
    return name;
}

bool comparison_change(const struct comparison *comparison, double *change)
{
    *change = comparison->cost[BEFORE] > 0 ? comparison->cost[AFTER] / comparison->cost[BEFORE] - 1 : 0;
    return comparison->cost[BEFORE] > 0;
}

static bool is_regression(const struct comparison *comparison, double percent)
{
    double change;
    return comparison->is_significant && comparison_change(comparison, &change) && 100 * change > percent;
}

const struct comparison *diff_find_regression(const struct diff *diff, double percent)
{
    if (is_regression(&diff->total, percent))
        return &diff->total;
    vector_each (method, &diff->methods)
        if (is_regression(method, percent) && method->cost[BEFORE] >= SMALLEST_FAILING_SHARE * diff->total.cost[BEFORE])
            return method;
    return NULL;
}

static bool rose(const struct comparison *comparison)
{
    return comparison->is_significant && comparison->cost[AFTER] > comparison->cost[BEFORE];
}

static double rise_of(const struct comparison *comparison)
{
    return rose(comparison) ? comparison->cost[AFTER] - comparison->cost[BEFORE] : 0;
}

double diff_added_waiting(const struct diff *diff)
{
    double added = MAX(rise_of(&diff->all_blocked), rise_of(&diff->blocked) - diff->added_busy_time);
    return rose(&diff->wall) ? MIN(added, rise_of(&diff->wall)) / diff->wall.cost[BEFORE] : 0;
}

bool diff_wall_rose_alone(const struct diff *diff)
{
    return rose(&diff->wall) && (!rose(&diff->total) || diff->wall.low > diff->total.high);
}

const char *diff_objection(const struct diff *diff)
{
    vector_each (diagnostic, &diff->diagnostics)
        if (diagnostic->kind == DIAGNOSTIC_INCOMPLETE_RUN)
            return diagnostic->message;
    return NULL;
}

const char *finding_change_name(const struct finding_change *change)
{
    return !change->sides[AFTER] ? "went" : !change->sides[BEFORE] ? "came" : "stayed";
}

void diff_free(struct diff *diff)
{
    vector_free(&diff->findings);
    vector_each (region, &diff->regions) {
        void *const vectors[] = {&region->sides[BEFORE].instructions, &region->sides[AFTER].instructions, &region->rows,
                                 &region->changes};
        for (size_t i = 0; i < COUNT_OF(vectors); i++)
            vector_free(vectors[i]);
    }

    void *const vectors[] = {&diff->methods, &diff->time_kinds, &diff->regions, &diff->diagnostics};
    for (size_t i = 0; i < COUNT_OF(vectors); i++)
        vector_free(vectors[i]);
    arena_free(&diff->arena);
}
