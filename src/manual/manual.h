/* What is made from the commands' tables. Each `_add` function gives the text that replaces @TABLES@ in its template.
 */
#pragma once

#include "cli/command_table.h"

/* What can be offered for an option's value, or for a command's other words. */
enum offer { OFFER_NOTHING, OFFER_WORDS, OFFER_FILES, OFFER_FOLDERS, OFFER_PIDS, OFFER_COMMAND };

/* Returns what to offer. With OFFER_WORDS, it appends the words to `words`, separated by spaces. */
enum offer offer_for_option(const struct option_spec *option, struct buffer *words);
enum offer offer_for_operands(const struct command *command);

/*
 * Returns the first sentence of the option's help, with its choices if that only names the default. The caller frees
 * it.
 */
char *option_caption(const struct option_spec *option);

typedef VECTOR(const struct option_spec *) option_vector;

/* Returns the options of all the command's groups, and --help. The caller frees the vector. */
option_vector command_options(const struct command *command);

void bash_add(struct buffer *out);
void zsh_add(struct buffer *out);
void fish_add(struct buffer *out);
void man_add_overview(struct buffer *out);

/* Appends a whole page. */
void man_add_command(struct buffer *out, const struct command *command);
