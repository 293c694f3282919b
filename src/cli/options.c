#include "cli/options.h"

#include "base/text.h"
#include "view/common/page.h"

#include <ctype.h>
#include <sys/types.h>

#define NOT_ONE_OF " is not one of "

enum { HELP_COLUMN = 32 };

struct error *option_flag(const char *text, void *field)
{
    *(bool *)field = true;
    return NULL;
}

struct error *option_text(const char *text, void *field)
{
    *(const char **)field = text;
    return *text ? NULL : error_new("it must not be empty");
}

struct error *option_list(const char *text, void *field)
{
    struct buffer *list = field;
    buffer_printf(list, "%s%s", list->size ? "," : "", text);
    return *text ? NULL : error_new("it must not be empty");
}

struct error *option_u32(const char *text, void *field)
{
    char *end;
    unsigned long long number = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || number > INT32_MAX)
        return error_new("\"%s\" is not a whole number from 0 to %d", text, INT32_MAX);
    *(uint32_t *)field = (uint32_t)number;
    return NULL;
}

struct error *option_pid(const char *text, void *field)
{
    uint32_t number = 0;
    error_free(option_u32(text, &number));
    *(pid_t *)field = (pid_t)number;
    return number ? NULL : error_new("\"%s\" is not a process id; find one with ps, pgrep or jps", text);
}

struct error *option_size(const char *text, void *field)
{
    uint32_t number = 0;
    TRY(option_u32(text, &number));
    *(size_t *)field = number;
    return NULL;
}

/*
 * Parses digits with at most one point, but none of the signs, exponents and words that strtod also takes. Returns what
 * follows the number, or NULL if there is no number.
 */
static const char *parse_decimal(const char *text, double *number)
{
    AUTO_FREE char *digits = string_format("%.*s", (int)strspn(text, "0123456789."), text);
    char *end;
    *number = strtod(digits, &end);
    return end == digits || *end ? NULL : text + strlen(digits);
}

struct error *option_percent(const char *text, void *field)
{
    const char *rest = parse_decimal(text, field);
    if (!rest || (*rest && strcmp(rest, "%") != 0) || *(double *)field > 100)
        return error_new("\"%s\" is not a percentage from 0 to 100, such as 2.5", text);
    return NULL;
}

/* Only 0 may go without a unit. */
struct error *option_time(const char *text, void *field)
{
    static const struct {
        const char *name;
        double nanoseconds;
    } units[] = {{.name = "ns", .nanoseconds = 1},
                 {.name = "us", .nanoseconds = 1e3},
                 {.name = "ms", .nanoseconds = 1e6},
                 {.name = "s", .nanoseconds = 1e9},
                 {.name = "m", .nanoseconds = 60e9},
                 {.name = "h", .nanoseconds = 3600e9},
                 {.name = ""}};
    double number;
    const char *unit = parse_decimal(text, &number);
    for (size_t i = 0; unit && i < COUNT_OF(units); i++) {
        if (strcmp(unit, units[i].name) == 0 && (*unit || number == 0) && number * units[i].nanoseconds < 1e18) {
            *(uint64_t *)field = (uint64_t)(number * units[i].nanoseconds);
            return NULL;
        }
    }
    return error_new("\"%s\" is not a time; give it a unit, as in 500ms, 2s or 1m", text);
}

struct error *option_duration(const char *text, void *field)
{
    TRY(option_time(text, field));
    return *(uint64_t *)field ? NULL : error_new("it must be more than 0");
}

struct error *option_choose(const char *text, const char *words, int *index)
{
    *index = 0;
    for (const char *word = words; *word; ++*index) {
        size_t length = strcspn(word, "|");
        if (strlen(text) == length && strncmp(text, word, length) == 0)
            return NULL;
        word += length + (word[length] == '|');
    }
    return error_new("\"%s\"" NOT_ONE_OF "%s", text, words);
}

/* The choices are read from the parser's error, so that there is no second list to keep in step with it. */
char *option_choices(const struct option_spec *option)
{
    if (!option->value_name || option->parse == option_list)
        return NULL;
    max_align_t field[8] = {0};
    AUTO_POINTER(error_free) struct error *error = option->parse("", field);
    const char *words = error ? strstr(error->message, NOT_ONE_OF) : NULL;
    return words ? string_copy(words + strlen(NOT_ONE_OF)) : NULL;
}

struct match {
    const struct option_spec *option;
    void *field;
    const char *attached; /* This is the value if it is in the same word as the option, or else NULL. */
};

static struct error *find_option(const char *word, const struct option_group *groups, void *settings,
                                 struct match *match)
{
    bool is_long = word[1] == '-';
    AUTO_FREE char *name = string_format("%.*s", (int)strcspn(word + 1 + is_long, "="), word + 1 + is_long);
    const char *equals = strchr(word, '=');
    struct nearest nearest = {.word = name};
    for (const struct option_group *group = groups; group->options; group++) {
        for (const struct option_spec *option = group->options; option->name; option++) {
            nearest_offer(&nearest, option->name);
            if (is_long ? strcmp(name, option->name) != 0 : word[1] != option->letter)
                continue;
            *match = (struct match){.option = option,
                                    .field = (char *)settings + group->offset + option->offset,
                                    .attached = word[2] ? word + 2 : NULL};
            if (is_long)
                match->attached = equals ? equals + 1 : NULL;
            return NULL;
        }
    }
    if (nearest.best && strlen(name) > 1)
        return error_new("there is no option \"%s\"; did you mean --%s?", word, nearest.best);
    return error_new("there is no option \"%s\"", word);
}

/* Parses the option at `*words`. If its value is the next word, this moves `*words` on to that. */
static struct error *parse_option(char ***words, const struct option_group *groups, void *settings)
{
    struct match match = {0};
    TRY(find_option(**words, groups, settings, &match));
    const struct option_spec *option = match.option;
    if (!option->value_name && match.attached)
        return error_new("--%s takes no value", option->name);
    if (option->value_name && !match.attached) {
        if (!(*words)[1] || strcmp((*words)[1], "--") == 0)
            return error_new("%s needs a value: %s", **words, option->value_name);
        match.attached = *++*words;
    }
    AUTO_FREE char *letter = option->letter ? string_format("-%c or ", option->letter) : string_copy("");
    return error_context(option->parse(match.attached, match.field), "%s--%s", letter, option->name);
}

struct error *options_parse(char **words, const struct option_group *groups, bool takes_command, void *settings,
                            struct arguments *rest)
{
    bool options_ended = false;
    for (; *words; words++) {
        if (options_ended || **words != '-' || !(*words)[1]) {
            vector_push(&rest->words, *words);
            options_ended |= takes_command;
        } else if (strcmp(*words, "--") == 0) {
            options_ended = true;
        } else if (strcmp(*words, "--help") == 0 || strcmp(*words, "-h") == 0) {
            rest->wants_help = true;
            break;
        } else {
            TRY(parse_option(&words, groups, settings));
        }
    }
    vector_push(&rest->words, NULL);
    return NULL;
}

void options_describe(const struct option_group *groups, struct buffer *out)
{
    struct page page = {.out = out};
    for (const struct option_group *group = groups; group->options; group++) {
        if (group->title)
            buffer_printf(out, "\n%s:\n", group->title);
        for (const struct option_spec *option = group->options; option->name; option++) {
            if (option->letter)
                page_print(&page, INK_PLAIN, "  -%c,", option->letter);
            page_pad(&page, 6, 0);
            page_print(&page, INK_PLAIN, "--%s %s", option->name, option->value_name ? option->value_name : "");
            page_pad(&page, HELP_COLUMN, 2);
            page_print_wrapped(&page, option->help, HELP_COLUMN);
        }
    }
}
