#include "manual/manual.h"

static const char *const actions[] = {
    [OFFER_NOTHING] = "-x",
    [OFFER_FILES] = "-r -F",
    [OFFER_FOLDERS] = "-x -a '(__fish_complete_directories)'",
    [OFFER_PIDS] = "-x -a '(__fish_complete_pids)'",
};

static void end_with_description(struct buffer *out, const char *text)
{
    buffer_print(out, " -d '");
    for (; *text; text++)
        buffer_printf(out, "%s%c", strchr("'\\", *text) ? "\\" : "", *text);
    buffer_print(out, "'\n");
}

static void add_option(struct buffer *out, const struct command *command, const struct option_spec *option)
{
    buffer_printf(out, "complete -c hotasm -n '__hotasm_takes_options %s' -l %s", command->name, option->name);
    if (option->letter)
        buffer_printf(out, " -s %c", option->letter);
    AUTO(buffer_free) struct buffer words = {0};
    enum offer offer = offer_for_option(option, &words);
    if (offer == OFFER_WORDS)
        buffer_printf(out, " -x -a '%s'", buffer_text(&words));
    else if (option->value_name)
        buffer_printf(out, " %s", actions[offer]);
    AUTO_FREE char *caption = option_caption(option);
    end_with_description(out, caption);
}

static void add_command(struct buffer *out, const struct command *command)
{
    AUTO(vector_free) option_vector options = command_options(command);
    buffer_printf(out, "\ncomplete -c hotasm -n __hotasm_takes_name -a %s", command->name);
    end_with_description(out, command->summary);
    vector_each (option, &options)
        add_option(out, command, *option);
    enum offer offer = offer_for_operands(command);
    if (offer == OFFER_FILES)
        buffer_printf(out, "complete -c hotasm -n '__hotasm_is %s' -F\n", command->name);
    if (offer != OFFER_COMMAND)
        return;
    buffer_printf(out, "complete -c hotasm -n '__hotasm_is %s' -a '(__hotasm_complete_program)'\n", command->name);
    buffer_printf(out, "set -g __hotasm_%s_valued", command->name);
    vector_each (option, &options) {
        if ((*option)->value_name)
            buffer_printf(out, " --%s", (*option)->name);
        if ((*option)->value_name && (*option)->letter)
            buffer_printf(out, " -%c", (*option)->letter);
    }
    buffer_print(out, "\n");
}

void fish_add(struct buffer *out)
{
    for (size_t i = 0; commands[i]; i++)
        add_command(out, commands[i]);
}
