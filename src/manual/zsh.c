#include "base/text.h"
#include "manual/manual.h"

static const char *const actions[] = {
    [OFFER_NOTHING] = " ",
    [OFFER_FILES] = "_files",
    [OFFER_FOLDERS] = "_files -/",
    [OFFER_PIDS] = "_hotasm_pids",
};

static void add_escaped(struct buffer *out, const char *text)
{
    for (; *text; text++)
        buffer_printf(out, "%s%c", strchr("[]:\\", *text) ? "\\" : "", *text);
}

/* Any option may be given again, hence the star. `joint` says how a value may be attached. */
static void add_spec(struct buffer *out, const struct option_spec *option, const char *spelling, const char *joint)
{
    AUTO(buffer_free) struct buffer spec = {0}, words = {0};
    AUTO_FREE char *caption = option_caption(option);
    buffer_printf(&spec, "*%s%s[", spelling, option->value_name ? joint : "");
    add_escaped(&spec, caption);
    buffer_print(&spec, "]");
    if (option->value_name) {
        buffer_print(&spec, ":");
        add_escaped(&spec, option->value_name);
        enum offer offer = offer_for_option(option, &words);
        if (offer == OFFER_WORDS)
            buffer_printf(&spec, ":(%s)", buffer_text(&words));
        else
            buffer_printf(&spec, ":%s", actions[offer]);
    }
    buffer_print(out, "        ");
    text_add_shell_word(out, buffer_text(&spec));
    buffer_print(out, "\n");
}

static void add_command(struct buffer *out, const struct command *command)
{
    AUTO(vector_free) option_vector options = command_options(command);
    buffer_printf(out, "(%s)\n    specs=(\n", command->name);
    vector_each (option, &options) {
        AUTO_FREE char *name = string_format("--%s", (*option)->name);
        add_spec(out, *option, name, "=");
        if ((*option)->letter)
            add_spec(out, *option, (char[]){'-', (*option)->letter, 0}, "+");
    }
    enum offer offer = offer_for_operands(command);
    if (offer != OFFER_NOTHING)
        buffer_printf(out, "        '%s'\n", offer == OFFER_FILES ? "*:file:_files" : "(-)*:::command:_normal");
    buffer_print(out, "    )\n    ;;\n");
}

void zsh_add(struct buffer *out)
{
    buffer_print(out, "('')\n    specs=(\n");
    for (size_t i = 0; commands[i]; i++) {
        AUTO_FREE char *row = string_format("%s:%s", commands[i]->name, commands[i]->summary);
        buffer_print(out, "        ");
        text_add_shell_word(out, row);
        buffer_print(out, "\n");
    }
    buffer_print(out, "    )\n    ;;\n");
    for (size_t i = 0; commands[i]; i++)
        add_command(out, commands[i]);
}
