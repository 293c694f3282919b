#include "cli/command.h"

#include "base/text.h"
#include "cli/terminal.h"

#include <stdio.h>

void print_message(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *message = string_vformat(format, arguments);
    va_end(arguments);
    AUTO(buffer_free) struct buffer printable = {0};
    text_add_printable(&printable, message, !terminal_has_unicode());
    fprintf(stderr, "hotasm: %s\n", buffer_text(&printable));
}

int command_fail(const struct command *command, struct error *error)
{
    print_message("%s", error->message);
    error_free(error);
    return command->runs_program ? EXIT_OWN_FAILURE : EXIT_FAILED;
}

int command_fail_usage(const struct command *command, struct error *error)
{
    command_fail(command, error);
    fprintf(stderr, "See \"hotasm %s --help\".\n", command->name);
    return command->runs_program ? EXIT_OWN_FAILURE : EXIT_USAGE;
}

struct error *command_check_target(const struct command *command, char *const *words, int pid)
{
    if (*words && pid)
        return error_new("both -p and a command (\"%s\") are given; to limit the time, use --duration", *words);
    if (!*words && !pid)
        return error_new(
            "no program is given; use -p PID, or put a command after --, as in: hotasm %s -- java -jar app.jar",
            command->name);
    return NULL;
}

bool command_parse(const struct command *command, char **words, void *settings, struct arguments *rest, int *status)
{
    memory_set_exit_status(command->runs_program ? EXIT_OWN_FAILURE : EXIT_FAILED);
    struct error *error = options_parse(words, command->groups, command->runs_program, settings, rest);
    *status = error ? command_fail_usage(command, error) : 0;
    if (!*status && rest->wants_help) {
        AUTO(buffer_free) struct buffer options = {0};
        options_describe(command->groups, &options);
        printf("Usage: hotasm %s %s\n\n%s\n%s\nExamples:\n%s", command->name, command->usage, command->description,
               buffer_text(&options), command->examples);
    }
    return !*status && !rest->wants_help;
}
