#include "lookahead/observe/predictor.h"

#include "lookahead/observe/tally.h"

enum { MOST_CONFIDENCE = 3, ENOUGH_TRAINING = 256, ENOUGH_HISTORY = 24, BITS_OF_TARGET = 2 };

void predictor_forget_history(struct predictor *predictor)
{
    predictor->history = 0;
    predictor->history_length = 0;
}

static void learn(uint16_t *expected, uint8_t *confidence, uint16_t outcome)
{
    if (*expected == outcome)
        *confidence = (uint8_t)MIN(*confidence + 1, MOST_CONFIDENCE);
    else if (*confidence)
        --*confidence;
    else
        *expected = outcome;
}

/* An entry that has not yet been right is passed over, or every surprise would cost a second miss. */
static bool predict_and_learn(struct predictor *predictor, struct site *site, uint16_t outcome)
{
    static const unsigned lengths[PREDICTOR_TABLES] = {6, 18, 50, 128};
    struct prediction *entries[PREDICTOR_TABLES];
    uint16_t tags[PREDICTOR_TABLES], expected = site->usual_outcome;
    int longest = -1;
    for (int i = 0; i < PREDICTOR_TABLES; i++) {
        unsigned __int128 recent = predictor->history << (128 - lengths[i]);
        uint64_t hash =
            mixed_bits(mixed_bits((uint64_t)(recent >> 64) >> (64 - MIN(lengths[i], 64)) ^ site->address << 20) +
                       (uint64_t)recent);
        entries[i] = &predictor->tables[i][hash >> 52];
        tags[i] = (uint16_t)(hash >> 36) | 1;
        if (entries[i]->tag != tags[i])
            continue;
        longest = i;
        expected = entries[i]->confidence ? entries[i]->outcome : expected;
    }
    learn(&site->usual_outcome, &site->confidence, outcome);
    bool is_learning = longest >= 0 && entries[longest]->outcome == outcome;
    if (longest >= 0)
        learn(&entries[longest]->outcome, &entries[longest]->confidence, outcome);
    if (expected != outcome && !is_learning && longest + 1 < PREDICTOR_TABLES) {
        struct prediction *victim = entries[longest + 1];
        if (victim->confidence)
            victim->confidence--;
        else
            *victim = (struct prediction){.tag = tags[longest + 1], .outcome = outcome};
    }
    return expected == outcome;
}

enum verdict predictor_judge_varying(struct predictor *predictor, struct site *site, uint16_t outcome)
{
    if (!site->training) {
        site->usual_outcome = outcome;
        site->training = site->confidence = 1;
        return VERDICT_NONE;
    }
    site->varies = true;
    site->training = (uint16_t)MIN(site->training + 1, ENOUGH_TRAINING);
    bool is_right = predict_and_learn(predictor, site, outcome);
    predictor->history =
        outcome > 1 ? predictor->history << BITS_OF_TARGET ^ outcome % 256 : predictor->history << 1 | outcome;
    if (++predictor->history_length < ENOUGH_HISTORY || site->training < ENOUGH_TRAINING)
        return VERDICT_NONE;
    return is_right ? VERDICT_HIT : VERDICT_MISS;
}
