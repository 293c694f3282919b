#include "view/common/finding_phrases.h"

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
