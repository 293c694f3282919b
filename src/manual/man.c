#include "base/text.h"
#include "manual/manual.h"

#include <ctype.h>

/* Left alone, roff would set these as typographic marks, which a shell does not take. */
static void add_escaped(struct buffer *out, const char *text)
{
    static const char plain[] = "-\\'`\"^~";
    static const char *const escapes[] = {"\\-", "\\e", "\\(aq", "\\(ga", "\\(dq", "\\(ha", "\\(ti"};
    for (; *text; text++) {
        const char *special = strchr(plain, *text);
        if (*text == '.' && out->size && out->data[out->size - 1] == '\n')
            buffer_print(out, "\\&");
        if (special)
            buffer_print(out, escapes[special - plain]);
        else
            buffer_add(out, text, 1);
    }
}

static void add_lines(struct buffer *out, const char *text, const char *before_each)
{
    AUTO_FREE char *copy = string_copy(text);
    for (char *rest = copy, *line; (line = strsep(&rest, "\n"));) {
        if (!*line && !rest)
            break;
        buffer_print(out, *line ? before_each : ".PP");
        add_escaped(out, line + strspn(line, " "));
        buffer_print(out, "\n");
    }
}

static void add_option(struct buffer *out, const struct option_spec *option)
{
    buffer_print(out, ".TP\n");
    if (option->letter)
        buffer_printf(out, "\\fB\\-%c\\fR, ", option->letter);
    buffer_print(out, "\\fB\\-\\-");
    add_escaped(out, option->name);
    buffer_print(out, "\\fR");
    if (option->value_name) {
        buffer_print(out, " \\fI");
        add_escaped(out, option->value_name);
        buffer_print(out, "\\fR");
    }
    buffer_print(out, "\n");
    add_lines(out, option->help, "");
}

static void add_options(struct buffer *out, const struct option_group *groups)
{
    buffer_print(out, ".SH OPTIONS\n");
    for (const struct option_group *group = groups; group->options; group++) {
        if (group->title && !text_equal(group->title, "Options"))
            buffer_printf(out, ".SS %s\n", group->title);
        for (const struct option_spec *option = group->options; option->name; option++)
            add_option(out, option);
    }
}

void man_add_command(struct buffer *out, const struct command *command)
{
    buffer_print(out, ".TH HOTASM\\-");
    for (const char *letter = command->name; *letter; letter++)
        buffer_add_byte(out, (uint8_t)toupper((unsigned char)*letter));
    buffer_printf(out,
                  " 1 \"\" \"hotasm " HOTASM_VERSION "\" \"hotasm manual\"\n.nh\n.ad l\n.SH NAME\nhotasm\\-%s \\- ",
                  command->name);
    add_lines(out, command->summary, "");
    buffer_print(out, ".SH SYNOPSIS\n");
    AUTO_FREE char *usage = string_format("hotasm %s %s", command->name, command->usage);
    add_lines(out, usage, ".HP 4\n");
    buffer_print(out, ".SH DESCRIPTION\n");
    add_lines(out, command->description, "");
    add_options(out, command->groups);
    buffer_print(out, ".SH EXAMPLES\n");
    add_lines(out, command->examples, ".HP 4\n");
    buffer_print(out, ".SH SEE ALSO\n.BR hotasm (1),\nfor exit statuses, the environment and the full manual.\n");
}

void man_add_overview(struct buffer *out)
{
    for (size_t i = 0; commands[i]; i++) {
        if (!commands[i]->usage)
            continue;
        buffer_printf(out, ".TP\n.BR hotasm\\-%s (1)\n", commands[i]->name);
        add_lines(out, commands[i]->summary, "");
    }
}
