#include "view/common/finding_phrases.h"

#include "base/text.h"
#include "view/common/phrases.h"

void phrase_add_finding(struct buffer *out, const struct finding *finding)
{
    const struct frame *frame = finding->line.frame;
    buffer_print(out, finding->summary);
    if (frame && frame->file && frame->line) {
        buffer_print(out, " at ");
        phrase_add_line(out, frame->file, frame->line);
    } else if (frame && frame->method) {
        buffer_printf(out, " in %s", frame->method);
    }
    if (finding->certainty == CERTAINTY_LIKELY)
        buffer_print(out, " (likely)");
}

void phrase_add_finding_change(struct buffer *out, const struct finding_change *change)
{
    const struct finding *before = change->sides[BEFORE], *after = change->sides[AFTER];
    buffer_print(out, !after ? "Went: " : !before ? "Came: " : "Stayed: ");
    phrase_add_finding(out, after ? after : before);
    if (before)
        buffer_printf(out, ", which had %.0f%%", 100 * before->share);
    if (after)
        buffer_printf(out, "%s has %.0f%%", before ? " and" : ", which", 100 * after->share);
    buffer_print(out, ".");
    if (!change->is_certain)
        buffer_printf(out, " That is not sure, since the %s run could not be judged in full.",
                      before ? "later" : "earlier");
}

void phrase_add_findings_remark(struct buffer *out, const struct findings *findings)
{
    static const char *const limits[] = {
        [FINDINGS_LACK_LOOK_AHEAD] = "Branches, memory and dispatch were not judged, since there was no look-ahead.",
        [FINDINGS_LACK_CODE] = "Most of the sampled code has no bytes in the recording, so it was not judged.",
        [FINDINGS_LACK_TIME] = "Instructions are judged only if the first event is CPU time or cycles.",
        [FINDINGS_LACK_SAMPLES] = "There are too few samples to judge instructions. Record a longer run."};
    if (!findings->all.count)
        buffer_print(out, findings->limit ? "No findings. "
                                          : "No findings: nothing wrong was found, of the causes that hotasm knows.");
    if (findings->limit == FINDINGS_LACK_FIGURES)
        buffer_printf(out, "%.0f%% of the time is in code that look-ahead saw too little of to judge.",
                      100 * findings->unjudged_share);
    else if (findings->limit == FINDINGS_LACK_KERNEL)
        buffer_printf(out,
                      "%.0f%% of the time is in the kernel, which could not be sampled. Record as root to see why.",
                      100 * findings->unjudged_share);
    else if (findings->limit)
        buffer_print(out, limits[findings->limit]);
}

void phrase_add_chain(struct buffer *out, const struct hot_loop *loop)
{
    const struct carried_chain *chain = &loop->chain;
    if (chain->instruction_count)
        buffer_printf(out, "carries a chain of %u instruction%s, about %.3g cycles a turn; the rest needs about %.3g",
                      chain->instruction_count, plural(chain->instruction_count), chain->cycles, chain->other_cycles);
}

void phrase_add_mca_bound(struct buffer *out, const struct hot_loop *loop)
{
    if (loop->mca.processor)
        buffer_printf(out, "llvm-mca for %s: %.3g cycles a turn, set by %s", loop->mca.processor, loop->mca.cycles,
                      loop->mca.limit);
}
