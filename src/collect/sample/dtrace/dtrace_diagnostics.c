/* Ends a run of the DTrace sampler, and writes its diagnostics. */
#include "base/clock.h"
#include "base/text.h"
#include "collect/sample/dtrace/dtrace_state.h"
#include "collect/sample/dtrace/dtrace_system.h"

#define NO_KERNEL_CODE "DTrace gives the kernel's names, and not its code"

/* A thread that is starting or ending has no stack to copy. */
enum { SAMPLES_PER_MISSING_STACK = 100 };

static const char *why_kernel_is_nameless(const struct dtrace_state *state)
{
    if (!state->saw_end)
        return "dtrace names the kernel's addresses as it ends, and did not get that far; record again";
    if (state->run.counts[DTRACE_SAYS_SIP_IS_ON])
        return "System Integrity Protection hides the kernel's symbols from DTrace; to see them, run \"csrutil enable "
               "--without dtrace\" in macOS Recovery";
    if (state->run.counts[DTRACE_SAYS_OTHER_DROPS])
        return "dtrace ran out of room for the kernel's addresses (aggregation drops); lower -F, or record for less "
               "long";
    return "dtrace knows no symbol there; it may be code that the kernel generated";
}

static void diagnose_early_end(struct dtrace_state *state)
{
    bool is_stuck = !dtrace_run_has_ended(&state->run);
    AUTO_FREE char *ending = dtrace_run_end(&state->run);
    const char *abort_words = state->run.last_messages[DTRACE_SAYS_ABORT];
    struct writer *writer = state->sink->writer;
    struct short_text covered = text_duration((double)saturating_subtract(state->newest, state->ready_at));
    if (abort_words)
        writer_add_diagnostic(writer, DIAGNOSTIC_TRUNCATED,
                              "dtrace aborted (\"%s\"), so the samples cover only the first %s of the run. It does so "
                              "when it is starved of CPU time: lower -F, or leave it a free core.",
                              abort_words, covered.text);
    else if (!state->saw_end && is_stuck)
        writer_add_diagnostic(writer, DIAGNOSTIC_TRUNCATED,
                              "dtrace did not stop when asked to, and was ended by force, so the samples cover only "
                              "the first %s of the run. Lower -F, or leave it a free core.",
                              covered.text);
    else if (!state->saw_end || !state->is_stopping)
        writer_add_diagnostic(writer, DIAGNOSTIC_TRUNCATED,
                              "dtrace's output was cut short, so the samples cover only the first %s of the run: %s. "
                              "Record again, and see that nothing else ends dtrace.",
                              covered.text, ending);
}

static void diagnose_skipped_samples(const struct dtrace_state *state)
{
    struct writer *writer = state->sink->writer;
    uint64_t drops = state->run.counts[DTRACE_SAYS_DROPS], faults = state->run.counts[DTRACE_SAYS_FAULTS];
    /* With -g, the clauses that read the stack fault at its end, and cost no sample. */
    if (state->stacks.convention && writer_sample_count(writer))
        faults = 0;
    if (drops)
        writer_add_diagnostic(writer, DIAGNOSTIC_SAMPLES_LOST,
                              "dtrace reported %s drop%s: its buffers filled before it could empty them.",
                              text_count(drops).text, plural(drops));
    if (faults)
        writer_add_diagnostic(writer, DIAGNOSTIC_SAMPLES_LOST,
                              "dtrace's probes failed %s time%s (\"%s\"), and each failure may have cost a sample. "
                              "On macOS, System Integrity Protection does this to restricted binaries.",
                              text_count(faults).text, plural(faults), state->run.last_messages[DTRACE_SAYS_FAULTS]);
    if (state->void_samples)
        writer_add_diagnostic(writer, DIAGNOSTIC_SAMPLES_LOST,
                              "%s sample%s had no address, because the thread had no saved registers. Shares are of "
                              "the rest.",
                              text_count(state->void_samples).text, plural(state->void_samples));
    if (state->mistimed_samples)
        writer_add_diagnostic(writer, DIAGNOSTIC_CLOCK_MISMATCH,
                              "%s sample%s had times outside the run, and were left out. Do not set the clock, or "
                              "suspend the machine, while dtrace runs.",
                              text_count(state->mistimed_samples).text, plural(state->mistimed_samples));
    if (state->malformed_lines)
        writer_add_diagnostic(writer, DIAGNOSTIC_DAMAGED,
                              "Skipped %s malformed line%s of dtrace's output, each of which may have been a sample. "
                              "If there are many, check that nothing wraps dtrace and writes there too.",
                              text_count(state->malformed_lines).text, plural(state->malformed_lines));
}

static void diagnose_missing_stacks(const struct dtrace_state *state)
{
    uint64_t count = state->samples_without_stack;
    if (count <= writer_sample_count(state->sink->writer) / SAMPLES_PER_MISSING_STACK)
        return;
    const char *fault = state->run.last_messages[DTRACE_SAYS_FAULTS];
    AUTO_FREE char *words = fault ? string_format(" (\"%s\")", fault) : string_copy("");
    writer_add_diagnostic(
        state->sink->writer, DIAGNOSTIC_BROKEN_STACKS, "dtrace gave no copy of the stack with %s sample%s%s. %s",
        text_count(count).text, plural(count), words,
        state->run.counts[DTRACE_SAYS_SIP_IS_ON]
            ? "System Integrity Protection forbids it to read a program's memory. Leave out --sampler, "
              "or run \"csrutil enable --without dtrace\" in macOS Recovery."
        : state->run.counts[DTRACE_SAYS_DROPS] ? "It dropped them. Lower -F."
                                               : "Use another sampler for call stacks.");
}

static void diagnose_unseen_processes(const struct dtrace_processes *processes, struct writer *writer)
{
    if (dtrace_processes_find_restricted(processes))
        writer_add_diagnostic(writer, DIAGNOSTIC_UNKNOWN_CODE,
                              "Process %u is a restricted binary, as those in /bin and /usr/bin are: System Integrity "
                              "Protection keeps hotasm and its agents out of it, so its code may have no names. "
                              "Profile " DTRACE_UNRESTRICTED_COPY ".",
                              dtrace_processes_find_restricted(processes));
    if (processes->missed)
        writer_add_diagnostic(writer, DIAGNOSTIC_UNKNOWN_CODE,
                              "%s sample%s fell in processes whose mappings hotasm could not read: they had ended when "
                              "dtrace told of them, some 20 ms later, or are another user's. Their code has no names. "
                              "Make them run for longer, or use another sampler.",
                              text_count(processes->missed).text, plural(processes->missed));
    if (processes->ambiguous)
        writer_add_diagnostic(writer, DIAGNOSTIC_AMBIGUOUS_CODE,
                              "Up to %s sample%s fell where one file replaced another, by an exec or a dlopen whose "
                              "time DTrace does not give, and may have gone to the wrong one.",
                              text_count(processes->ambiguous).text, plural(processes->ambiguous));
}

void dtrace_finish(struct dtrace_state *state)
{
    struct writer *writer = state->sink->writer;
    state->is_over = true;
    diagnose_early_end(state);
    diagnose_skipped_samples(state);
    diagnose_missing_stacks(state);
    diagnose_unseen_processes(&state->processes, writer);
    if (state->run.counts[DTRACE_SAYS_SIP_IS_ON] && !writer_sample_count(writer))
        writer_add_diagnostic(
            writer, DIAGNOSTIC_NO_SAMPLES,
            "dtrace gave no samples, and System Integrity Protection is on. If the program did use "
            "the CPU, leave out --sampler, or run \"csrutil enable --without dtrace\" in macOS Recovery.");
    /* Under SIP the system has no symbols to give either. */
    if (state->run.counts[DTRACE_SAYS_SIP_IS_ON] || !dtrace_kernel_store_from_system(&state->kernel, writer))
        dtrace_kernel_store_names(&state->kernel, writer, why_kernel_is_nameless(state), NO_KERNEL_CODE);
}
