/* Parses command lines. One table for each group of options drives parsing, --help, man pages and completions. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/vector.h"

#include <stdbool.h>

/* Stores a value in the field that it is given. `text` is NULL for an option without a value. */
typedef struct error *option_parser(const char *text, void *field);

struct option_spec {
    const char *name;
    char letter;
    const char *value_name; /* This is NULL if the option takes no value. */
    option_parser *parse;
    size_t offset; /* This is where the option's field is in the group's struct. */
    const char *help;
};

struct option_group {
    const char *title;
    const struct option_spec *options; /* This list ends with a zeroed entry. */
    size_t offset;                     /* This is where the group's struct is in the command's settings. */
};

option_parser option_flag;     /* It sets a bool. */
option_parser option_text;     /* It sets a const char *. */
option_parser option_list;     /* It adds to a struct buffer, with commas between repeats. */
option_parser option_size;     /* It sets a size_t. */
option_parser option_u32;      /* It sets a uint32_t. */
option_parser option_pid;      /* It sets a pid_t. */
option_parser option_percent;  /* It sets a double. */
option_parser option_time;     /* It sets a uint64_t, in nanoseconds. */
option_parser option_duration; /* It is like option_time, but refuses 0. */

/* Sets `index` to the position of `text` among `words`, which are separated by "|". */
struct error *option_choose(const char *text, const char *words, int *index);

/* Returns the words of an option whose parser uses option_choose, or else NULL. The caller frees them. */
char *option_choices(const struct option_spec *option);

struct arguments {
    VECTOR(char *) words; /* These are the words that are not options, and then NULL. */
    bool wants_help;
};

/*
 * Parses the options into `settings`, and puts the other words in `rest`. With `takes_command`, the first word that is
 * not an option ends the options. `groups` ends with a zeroed entry.
 */
struct error *options_parse(char **words, const struct option_group *groups, bool takes_command, void *settings,
                            struct arguments *rest);

/* Appends the list of options that --help shows. */
void options_describe(const struct option_group *groups, struct buffer *out);
