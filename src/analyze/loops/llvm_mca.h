/* Asks llvm-mca, where it is installed, how fast the recorded processor could run a loop. */
#pragma once

#include "analyze/code/code_analysis.h"

#include <sys/types.h>

/* An llvm-mca that is at work. Most of its time goes into starting, so several should run at once. */
struct mca_question {
    pid_t child; /* This is 0 if none was started. */
    int answer_fd;
    const char *processor;
    size_t instruction_count;
};

/* The analysis must have its operations. Every question must be awaited. */
struct mca_question llvm_mca_ask(const struct code_analysis *analysis, uint32_t loop, const char *processor_id);

/* The result's `processor` is NULL if there is no answer. */
struct mca_bound llvm_mca_await(struct mca_question question, struct arena *arena);
