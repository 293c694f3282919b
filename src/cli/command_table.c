#include "cli/command_table.h"

const struct command *const commands[] = {
    &run_command,   &record_command, &report_command, &diff_command,   &stat_command,
    &trace_command, &import_command, &hsdis_command,  &doctor_command, NULL};
