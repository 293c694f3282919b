/* Command lines. One table for each group of options drives parsing, --help, man pages and completions. */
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
    const char *value_name; /* NULL if it takes no value. */
    option_parser *parse;
    size_t offset; /* Of its field, in the group's struct. */
    const char *help;
};

struct option_group {
    const char *title;
    const struct option_spec *options; /* Ends with an entry of zeros. */
    size_t offset;                     /* Of the group's struct, in the command's. */
};

option_parser option_flag;     /* bool */
option_parser option_text;     /* const char * */
option_parser option_list;     /* struct buffer; repeats are joined by commas */
option_parser option_size;     /* size_t */
option_parser option_u32;      /* uint32_t */
option_parser option_pid;      /* pid_t */
option_parser option_percent;  /* double */
option_parser option_time;     /* uint64_t, in nanoseconds */
option_parser option_duration; /* The same, but not 0. */

/* Finds `text` among words that are separated by "|". */
struct error *option_choose(const char *text, const char *words, int *index);

/* The words of an option whose parser uses option_choose, or else NULL. */
char *option_choices(const struct option_spec *option);

struct arguments {
    VECTOR(char *) words; /* Those that are not options, and then NULL. */
    bool wants_help;
};

/* With `takes_command`, the first word that is not an option ends the options. `groups` ends with zeros. */
struct error *options_parse(char **words, const struct option_group *groups, bool takes_command, void *settings,
                            struct arguments *rest);

void options_describe(const struct option_group *groups, struct buffer *out);
