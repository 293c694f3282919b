/* Holds the report on one of the programs in agents/self_test against what is true of it. */
#pragma once

#include "analyze/model/report.h"
#include "cli/self_test/results.h"

enum { WORKLOAD_PHASE_COUNT = 3 };

struct workload_truth {
    const char *prefix; /* The names of all its functions start with this. */
    bool is_java, is_without_stacks;
    uint64_t times[WORKLOAD_PHASE_COUNT]; /* This is the CPU time of each phase, or all zeros if it is not known. */
};

/* The report must list each of the program's functions whole. */
void judge_report(const struct report *report, const struct workload_truth *truth, struct test_results *results);
