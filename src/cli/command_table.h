/* The list of all commands. Each is one file, and one row in command_table.c. */
#pragma once

#include "cli/command.h"

/* This list ends with NULL. */
extern const struct command *const commands[];
