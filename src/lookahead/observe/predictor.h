/*
 * A model of a processor's branch predictor. It looks an outcome up by the branch and by ever longer histories of the
 * outcomes before it, and trusts the longest match, as Seznec and Michaud's TAGE does.
 */
#pragma once

#include "lookahead/machine/micro_op.h"

enum { PREDICTOR_TABLES = 4, PREDICTOR_ENTRIES = 4096 };

/* All zeros has learnt nothing. It goes on learning from walk to walk. */
struct predictor {
    struct prediction {
        uint16_t tag, outcome;
        uint8_t confidence;
    } tables[PREDICTOR_TABLES][PREDICTOR_ENTRIES];
    unsigned __int128 history;
    unsigned history_length;
};

enum verdict { VERDICT_NONE, VERDICT_HIT, VERDICT_MISS };

/* Call this where the outcomes to come do not follow on from those before. */
void predictor_forget_history(struct predictor *predictor);

/* Predicts, and then learns. There is no verdict while the model has not had the chance to learn. */
enum verdict predictor_judge_varying(struct predictor *predictor, struct site *site, uint16_t outcome);

/* An outcome is 0 or 1 for a branch, and a hash of the target for any other. Most branches never change theirs. */
static inline enum verdict predictor_judge(struct predictor *predictor, struct site *site, uint16_t outcome)
{
    if (site->training && !site->varies && outcome == site->usual_outcome)
        return VERDICT_HIT;
    return predictor_judge_varying(predictor, site, outcome);
}
