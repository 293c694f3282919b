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
}

const char *findings_remark(const struct findings *findings)
{
    switch (findings->limit) {
    case FINDINGS_LACK_TIME:
        return findings->all.count ? NULL : "Most findings need CPU time or cycles as the first event.";
    case FINDINGS_LACK_SAMPLES:
        return "There are too few samples to look for causes in the code. Record a longer run.";
    case FINDINGS_LACK_CODE:
        return "Most of the sampled code has no bytes in the recording, so few causes could be looked for.";
    case FINDINGS_LACK_LOOK_AHEAD:
        return findings->all.count ? "Branches, memory and dispatch were not judged, since there was no look-ahead."
                                   : "Nothing was found, but branches, memory and dispatch were not judged, since "
                                     "there was no look-ahead.";
    default:
        return findings->all.count
                   ? NULL
                   : "Nothing wrong was found: no cause that hotasm knows takes a notable share of the time.";
    }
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
        buffer_printf(out, "llvm-mca for %s: at least %.3g cycles a turn, set by %s", loop->mca.processor,
                      loop->mca.cycles, loop->mca.limit);
}
