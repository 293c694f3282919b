/* Declares the commands and what they share. */
#pragma once

#include "cli/options.h"

enum { EXIT_FAILED = 1, EXIT_USAGE = 2, EXIT_OWN_FAILURE = 125 };

struct command {
    /* A command that does not work on this system only says so. It has no usage, and no man page. */
    const char *name, *summary, *usage, *description, *examples;
    const struct option_group *groups;
    /* A command that runs a program ends as that did (see STATUS_SIGNAL_BASE), or with 125 if it fails itself. */
    bool runs_program;
    int (*main)(const struct command *command, char **words);
};

extern const struct command run_command, record_command, report_command, diff_command, stat_command, trace_command,
    import_command, hsdis_command, doctor_command;

/*
 * Parses the options into `settings`. Returns false if the command should return *status at once, after --help or bad
 * usage. Either way, the caller frees `rest->words`.
 */
bool command_parse(const struct command *command, char **words, void *settings, struct arguments *rest, int *status);

/* Fails unless the user gave either a program to run or a pid, but not both. */
struct error *command_check_target(const struct command *command, char *const *words, int pid);

/* These print the error, free it, and return the exit status for it. */
int command_fail(const struct command *command, struct error *error);
int command_fail_usage(const struct command *command, struct error *error);

/* Prints a line that starts with "hotasm: " on standard error. */
void print_message(const char *format, ...) PRINTF_LIKE(1, 2);
