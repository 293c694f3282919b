/* Says what a report will lack, where a JVM does not bear out what the agent assumes of HotSpot. */
#pragma once

enum loss {
    LOSS_OF_TABLES,
    LOSS_OF_TIERS,
    LOSS_OF_CODELETS,
    LOSS_OF_INTERPRETED_NAMES,
    LOSS_OF_FIELDS,
    LOSS_OF_DISCARD_CAUSES,
    LOSS_COUNT
};

/* Sends the diagnostic, once in a recording. The loss of the tables stands for all that follow from it. */
void losses_report(enum loss loss);

/* Call this at the start of each recording. */
void losses_forget(void);
