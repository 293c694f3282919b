/*
 * What hotasm and its signal witness agree on. The witness writes one byte when it is ready. Then it reads each
 * question from standard input, and answers with one byte, which is 1 if it got that signal too.
 */
#pragma once

#include <stdint.h>

/* This must not look like hotasm to pkill or pidof, or a signal for every hotasm would pass for one to the group. */
#define WITNESS_NAME "signal-witness"

struct witness_question {
    int32_t number, sender;
};
