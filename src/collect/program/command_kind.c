#include "collect/program/command_kind.h"

#include "base/file.h"
#include "base/text.h"

#include <sys/stat.h>
#include <unistd.h>

enum {
    FIRST_LINE_LIMIT = 256,
    WORD_LIMIT = 32,
    NESTING_LIMIT = 4,
    SCRIPT_SIZE_LIMIT = 64 << 10,
    SCRIPT_COUNT_LIMIT = 8
};

char *command_find(const char *name)
{
    /* path_find_program returns a name with a slash unchecked. */
    AUTO_FREE char *path = path_find_program(name);
    struct stat status;
    return path && stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0 ? TAKE(path) : NULL;
}

static void add_command(struct command_kind *kind, const char *const *words, int depth);

static void add_interpreter(struct command_kind *kind, const char *path, int depth)
{
    AUTO_CLOSE int fd = file_open_regular(path);
    AUTO(buffer_free) struct buffer start = {0};
    if (fd < 0 || file_read_some(fd, FIRST_LINE_LIMIT, &start) || !text_starts_with(buffer_text(&start), "#!"))
        return;
    char *line = buffer_text(&start) + strlen("#!"), *rest = NULL;
    line[strcspn(line, "\r\n")] = 0;
    const char *words[WORD_LIMIT + 1] = {0};
    for (size_t i = 0; i < WORD_LIMIT && (words[i] = strtok_r(i ? NULL : line, " \t", &rest));)
        i++;
    add_command(kind, words, depth + 1);
}

static void add_name(struct command_kind *kind, const char *path)
{
    vector_push(&kind->names, arena_format(&kind->arena, "%s", path_base(path)));
}

static void add_command(struct command_kind *kind, const char *const *words, int depth)
{
    if (*words && text_equal(path_base(*words), "env"))
        for (words++; *words && (**words == '-' || strchr(*words, '='));)
            words++;
    if (!*words || depth > NESTING_LIMIT)
        return;
    add_name(kind, *words);
    AUTO_FREE char *found = command_find(*words);
    AUTO_FREE char *real = found ? realpath(found, NULL) : NULL;
    if (!real)
        return;
    add_name(kind, real);
    AUTO_FREE char *dotnet_settings = string_format("%s.runtimeconfig.json", real);
    if (access(dotnet_settings, F_OK) == 0)
        add_name(kind, "dotnet");
    add_interpreter(kind, real, depth);
}

struct command_kind command_kind_of(const char *const *arguments)
{
    struct command_kind kind = {0};
    add_command(&kind, arguments, 0);
    return kind;
}

void command_kind_free(struct command_kind *kind)
{
    vector_free(&kind->names);
    arena_free(&kind->arena);
}

static void add_script(struct buffer *text, const char *path)
{
    /* Reading a file in /proc or /sys, whose size is given as 0, could take its contents from the program. */
    struct stat status;
    AUTO_CLOSE int fd = path && stat(path, &status) == 0 && status.st_size ? file_open_regular(path) : -1;
    AUTO(buffer_free) struct buffer script = {0};
    if (fd >= 0 && file_read_some(fd, SCRIPT_SIZE_LIMIT, &script) == 0)
        buffer_printf(text, "%s ", buffer_text(&script));
}

char *command_text(const char *const *arguments, bool with_scripts)
{
    struct buffer text = {0};
    for (size_t i = 0; arguments[i]; i++)
        buffer_printf(&text, "%s ", arguments[i]);
    for (char **setting = environ; *setting; setting++)
        buffer_printf(&text, "%s ", *setting);
    for (size_t i = 0; with_scripts && i < SCRIPT_COUNT_LIMIT && arguments[i]; i++) {
        AUTO_FREE char *path = i ? string_copy(arguments[i] + (*arguments[i] == '@')) : command_find(arguments[i]);
        add_script(&text, path);
    }
    return buffer_text(&text);
}
