#include "analyze/diff/diff_findings.h"

#include "profile/model/generated_names.h"

/* A smaller finding may be missing from one side by chance alone. */
#define SMALLEST_CHANGE 0.05

static const char *method_of(struct arena *arena, const struct finding *finding)
{
    return finding->line.frame ? name_across_builds(arena, finding->line.frame->method) : NULL;
}

/* An edit moves lines, so a finding is the same if its kind and its method are. */
static const struct finding *counterpart_of(struct arena *arena, const struct finding *finding,
                                            const struct findings *others)
{
    vector_each (other, &others->all)
        if (other->kind == finding->kind && method_of(arena, other) == method_of(arena, finding))
            return other;
    return NULL;
}

void diff_findings_add(struct diff *diff)
{
    const struct findings *sides[SIDE_COUNT] = {&diff->sides[BEFORE].report->findings,
                                                &diff->sides[AFTER].report->findings};
    for (int side = 0; side < SIDE_COUNT; side++) {
        vector_each (finding, &sides[side]->all) {
            struct finding_change change = {0};
            change.sides[side] = finding;
            change.sides[!side] = counterpart_of(&diff->arena, finding, sides[!side]);
            bool is_listed = false;
            vector_each (earlier, &diff->findings)
                is_listed |= change.sides[!side] &&
                             (earlier->sides[side] == finding || earlier->sides[!side] == change.sides[!side]);
            /* A side that could look for less does not show that a cause is absent. */
            change.is_certain = change.sides[!side] || sides[!side]->limit == FINDINGS_UNLIMITED;
            if (finding->share >= SMALLEST_CHANGE && !is_listed)
                vector_push(&diff->findings, change);
        }
    }
}
