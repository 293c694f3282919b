/* The one table of diagnostics. docs/troubleshooting.md explains each, and a test holds the two against each other. */
#pragma once

#include <stdbool.h>

enum diagnostic_effect {
    SPOILS_COSTS = 1 << 0,   /* A run's costs may be wrong, so a diff repeats the diagnostic. */
    SPOILS_EXPORTS = 1 << 1, /* Samples or callers are missing, so an export prints it on standard error. */
    IS_OF_SAMPLES = 1 << 2,  /* A report of waits leaves its check out. */
};

/*
 * Each row is a kind, its public code, its check and its effects. The checks are in analyze/diagnostics, and a report
 * runs them in this order, which puts first what most changes its meaning. A row has no check if the check above it
 * raises it too, or if only recording, counting, importing or a diff does.
 */
#define DIAGNOSTIC_TABLE(ROW)                                                                                          \
    ROW(DIAGNOSTIC_TRUNCATED, "truncated", check_truncation, SPOILS_COSTS | SPOILS_EXPORTS)                            \
    ROW(DIAGNOSTIC_DAMAGED, "damaged", check_damage, SPOILS_COSTS | SPOILS_EXPORTS)                                    \
    ROW(DIAGNOSTIC_UNMATCHED_MARKS, "unmatched-marks", check_marks, SPOILS_COSTS)                                      \
    ROW(DIAGNOSTIC_FEW_SAMPLES, "few-samples", check_few_samples, SPOILS_COSTS | IS_OF_SAMPLES)                        \
    ROW(DIAGNOSTIC_NO_SAMPLES, "no-samples", check_no_samples, IS_OF_SAMPLES)                                          \
    ROW(DIAGNOSTIC_SILENT_EVENT, "silent-event", check_silent_events, IS_OF_SAMPLES)                                   \
    ROW(DIAGNOSTIC_UNSAMPLED_TIME, "unsampled-time", check_unsampled_time,                                             \
        SPOILS_COSTS | SPOILS_EXPORTS | IS_OF_SAMPLES)                                                                 \
    ROW(DIAGNOSTIC_UNSAMPLED_COUNT, "unsampled-count", check_counts, SPOILS_COSTS | SPOILS_EXPORTS | IS_OF_SAMPLES)    \
    ROW(DIAGNOSTIC_KERNEL_NOT_SAMPLED, "kernel-not-sampled", check_unsampled_kernel, SPOILS_EXPORTS | IS_OF_SAMPLES)   \
    ROW(DIAGNOSTIC_SAMPLES_LOST, "samples-lost", check_losses, SPOILS_COSTS | SPOILS_EXPORTS | IS_OF_SAMPLES)          \
    ROW(DIAGNOSTIC_THROTTLED, "throttled", NULL, SPOILS_COSTS | SPOILS_EXPORTS | IS_OF_SAMPLES)                        \
    ROW(DIAGNOSTIC_MULTIPLEXED, "multiplexed", check_running_time, SPOILS_COSTS | IS_OF_SAMPLES)                       \
    ROW(DIAGNOSTIC_SOME_CORES, "some-cores", NULL, SPOILS_COSTS | SPOILS_EXPORTS | IS_OF_SAMPLES)                      \
    ROW(DIAGNOSTIC_IMPRECISE_EVENT, "imprecise-event", check_precision, IS_OF_SAMPLES)                                 \
    ROW(DIAGNOSTIC_WAIT_STACKS, "wait-stacks", check_waits, SPOILS_EXPORTS)                                            \
    ROW(DIAGNOSTIC_IDLE_WAITS, "idle-waits", NULL, SPOILS_EXPORTS)                                                     \
    ROW(DIAGNOSTIC_STARVED, "starved", check_starving, SPOILS_COSTS)                                                   \
    ROW(DIAGNOSTIC_COARSE_THREAD_TIMES, "coarse-thread-times", check_coarse_times, 0)                                  \
    ROW(DIAGNOSTIC_STILL_COMPILING, "still-compiling", check_warm_up, SPOILS_COSTS | IS_OF_SAMPLES)                    \
    ROW(DIAGNOSTIC_SOURCE_NEWER, "source-newer", check_source_dates, 0)                                                \
    ROW(DIAGNOSTIC_NO_HOT_REGION, "no-hot-region", check_hot_regions, IS_OF_SAMPLES)                                   \
    ROW(DIAGNOSTIC_UNKNOWN_CODE, "unknown-code", check_missing_code, IS_OF_SAMPLES)                                    \
    ROW(DIAGNOSTIC_NO_CODE_BYTES, "no-code-bytes", NULL, IS_OF_SAMPLES)                                                \
    ROW(DIAGNOSTIC_KERNEL_SYMBOLS_HIDDEN, "kernel-symbols-hidden", NULL, IS_OF_SAMPLES)                                \
    ROW(DIAGNOSTIC_AMBIGUOUS_CODE, "ambiguous-code", check_guesses, 0)                                                 \
    ROW(DIAGNOSTIC_COARSE_DEBUG_INFO, "coarse-debug-info", check_debug_info, IS_OF_SAMPLES)                            \
    ROW(DIAGNOSTIC_INTERPRETED_METHODS, "interpreted-methods", check_interpreted_methods, IS_OF_SAMPLES)               \
    ROW(DIAGNOSTIC_BROKEN_STACKS, "broken-stacks", check_stacks, SPOILS_EXPORTS)                                       \
    ROW(DIAGNOSTIC_LOOK_AHEAD, "look-ahead", check_look_ahead, IS_OF_SAMPLES)                                          \
    ROW(DIAGNOSTIC_TIMER_SAMPLER, "timer-sampler", check_sampler, 0)                                                   \
    ROW(DIAGNOSTIC_NO_LLVM, "no-llvm", check_decoder, 0)                                                               \
    ROW(DIAGNOSTIC_NO_PMU, "no-pmu", NULL, IS_OF_SAMPLES)                                                              \
    ROW(DIAGNOSTIC_THREADS_MISSED, "threads-missed", NULL, SPOILS_EXPORTS)                                             \
    ROW(DIAGNOSTIC_CLOCK_MISMATCH, "clock-mismatch", NULL, SPOILS_COSTS)                                               \
    ROW(DIAGNOSTIC_RUNTIME_ALTERED, "runtime-altered", NULL, 0)                                                        \
    ROW(DIAGNOSTIC_JIT_LOG, "jit-log", NULL, 0)                                                                        \
    ROW(DIAGNOSTIC_TEMPORARY_FOLDER, "temporary-folder", NULL, 0)                                                      \
    ROW(DIAGNOSTIC_NESTED_RUN, "nested-run", NULL, 0)                                                                  \
    ROW(DIAGNOSTIC_BAD_MARKS, "bad-marks", NULL, 0)                                                                    \
    ROW(DIAGNOSTIC_LATE_MARKS, "late-marks", NULL, 0)                                                                  \
    ROW(DIAGNOSTIC_SKIPPED_INPUT, "skipped-input", NULL, 0)                                                            \
    ROW(DIAGNOSTIC_REPEATED_INPUT, "repeated-input", NULL, SPOILS_COSTS | SPOILS_EXPORTS)                              \
    ROW(DIAGNOSTIC_UNRELATED_FILE, "unrelated-file", NULL, 0)                                                          \
    ROW(DIAGNOSTIC_UNVERIFIED_BINARY, "unverified-binary", NULL, 0)                                                    \
    ROW(DIAGNOSTIC_INCLUDES_WARM_UP, "includes-warm-up", NULL, 0)                                                      \
    ROW(DIAGNOSTIC_SINGLE_RUNS, "single-runs", NULL, 0)                                                                \
    ROW(DIAGNOSTIC_SEVERAL_WINDOWS, "several-windows", NULL, 0)                                                        \
    ROW(DIAGNOSTIC_INCOMPLETE_RUN, "incomplete-run", NULL, SPOILS_EXPORTS)                                             \
    ROW(DIAGNOSTIC_UNLIKE_RUNS, "unlike-runs", NULL, 0)

enum diagnostic_kind {
#define KIND_OF(kind, code, check, effects) kind,
    DIAGNOSTIC_TABLE(KIND_OF)
#undef KIND_OF
        DIAGNOSTIC_OTHER, /* A recording holds a code that this release does not know. */
};

/* Returns the public code, or NULL for DIAGNOSTIC_OTHER. */
const char *diagnostic_code(enum diagnostic_kind kind);

enum diagnostic_kind diagnostic_kind_of(const char *code);

bool diagnostic_has_effect(enum diagnostic_kind kind, enum diagnostic_effect effect);

/* The checks know these two causes by the first words of their diagnostics, and leave the explaining to those. */
#define NOT_SAMPLED_WORDS "Not sampled"
#define FOLDER_DELETED_MESSAGE                                                                                         \
    "hotasm's folder in TMPDIR was deleted during the run, as by a program that cleans TMPDIR. After that, marks, "    \
    "the "                                                                                                             \
    "names of generated code and the timer sampler's samples may be missing. Give the program a TMPDIR of its own: "   \
    "hotasm run -- env TMPDIR=FOLDER PROGRAM."
