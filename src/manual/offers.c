#include "base/text.h"
#include "manual/manual.h"

#include <ctype.h>

enum offer offer_for_option(const struct option_spec *option, struct buffer *words)
{
    static const struct {
        const char *glob;
        enum offer offer;
    } by_name[] = {{.glob = "FILE*", .offer = OFFER_FILES},
                   {.glob = "FOLDER*", .offer = OFFER_FOLDERS},
                   {.glob = "DIR*", .offer = OFFER_FOLDERS},
                   {.glob = "JDK", .offer = OFFER_FOLDERS},
                   {.glob = "PID", .offer = OFFER_PIDS}};
    if (!option->value_name)
        return OFFER_NOTHING;
    for (size_t i = 0; i < COUNT_OF(by_name); i++)
        if (text_matches(by_name[i].glob, option->value_name))
            return by_name[i].offer;
    /* In a name such as HZ|max, what is not in capitals stands for itself. */
    AUTO_FREE char *choices = option_choices(option);
    AUTO_FREE char *list = string_copy(choices ? choices : option->value_name);
    for (char *rest = list, *word; (word = strsep(&rest, "|"));)
        if (choices || islower((unsigned char)*word))
            buffer_printf(words, "%s%s", words->size ? " " : "", word);
    return words->size ? OFFER_WORDS : OFFER_NOTHING;
}

/* An operand is a word of the usage in capitals that is not an option's value. */
enum offer offer_for_operands(const struct command *command)
{
    if (command->runs_program)
        return OFFER_COMMAND;
    AUTO_FREE char *usage = string_copy(command->usage);
    bool follows_option = false;
    for (char *rest = usage, *word; (word = strsep(&rest, " "));) {
        word += strspn(word, "([");
        if (isupper((unsigned char)*word) && !follows_option && !text_starts_with(word, "OPTION"))
            return OFFER_FILES;
        follows_option = *word == '-';
    }
    return OFFER_NOTHING;
}

char *option_caption(const struct option_spec *option)
{
    const char *help = option->help, *end = strstr(help, ". ");
    int length = (int)(end ? (size_t)(end - help) : strlen(help) - text_ends_with(help, "."));
    if (option->value_name && text_starts_with(help, "Default"))
        return string_format("%s. %.*s", option->value_name, length, help);
    return string_format("%.*s", length, help);
}

option_vector command_options(const struct command *command)
{
    static const struct option_spec help = {.name = "help", .letter = 'h', .help = "Describe this command."};
    option_vector options = {0};
    for (const struct option_group *group = command->groups; group && group->options; group++)
        for (const struct option_spec *option = group->options; option->name; option++)
            vector_push(&options, option);
    vector_push(&options, &help);
    return options;
}
