#include "manual/manual.h"

static const char *const offer_names[] = {
    [OFFER_NOTHING] = "nothing", [OFFER_WORDS] = "words", [OFFER_FILES] = "files",
    [OFFER_FOLDERS] = "folders", [OFFER_PIDS] = "pids",   [OFFER_COMMAND] = "program",
};

static void add_command(struct buffer *out, const struct command *command)
{
    AUTO(vector_free) option_vector options = command_options(command);
    buffer_printf(out, "    %s)\n        operands=%s\n        options='", command->name,
                  offer_names[offer_for_operands(command)]);
    vector_each (option, &options)
        buffer_printf(out, "%s--%s", option == options.items ? "" : " ", (*option)->name);
    buffer_print(out, "'\n        case $2 in\n");
    vector_each (each, &options) {
        const struct option_spec *option = *each;
        if (!option->value_name)
            continue;
        AUTO(buffer_free) struct buffer words = {0};
        enum offer offer = offer_for_option(option, &words);
        buffer_printf(out, "        --%s", option->name);
        if (option->letter)
            buffer_printf(out, " | -%c", option->letter);
        buffer_printf(out, ") offer=%s choices='%s' ;;\n", offer_names[offer], buffer_text(&words));
    }
    buffer_print(out, "        esac\n        ;;\n");
}

void bash_add(struct buffer *out)
{
    buffer_print(out, "    '') choices='");
    for (size_t i = 0; commands[i]; i++)
        buffer_printf(out, "%s%s", i ? " " : "", commands[i]->name);
    buffer_print(out, "' ;;\n");
    for (size_t i = 0; commands[i]; i++)
        add_command(out, commands[i]);
}
