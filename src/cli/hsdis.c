#include "base/file.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/destination.h"
#include "cli/terminal.h"
#include "collect/setup/hsdis_install.h"

struct hsdis_settings {
    bool wants_folder, force;
    const char *jdk;
};

static const struct option_spec options[] = {
    {.name = "dir",
     .parse = option_flag,
     .offset = offsetof(struct hsdis_settings, wants_folder),
     .help = "Print the folder that holds the plug-in."},
    {.name = "install",
     .value_name = "JDK",
     .parse = option_text,
     .offset = offsetof(struct hsdis_settings, jdk),
     .help = "Copy it into this JDK: a home folder, or a java program."},
    {.name = "force",
     .parse = option_flag,
     .offset = offsetof(struct hsdis_settings, force),
     .help = "Install it even if the JDK has another plug-in, which is kept."},
    {0},
};

static struct error *check_usage(const struct hsdis_settings *settings, const char *extra)
{
    if (extra)
        return error_new("hsdis takes only options, and not \"%s\"; to install into a JDK, use --install", extra);
    if (settings->wants_folder == (settings->jdk != NULL))
        return error_new("give either --dir or --install JDK");
    return settings->force && !settings->jdk ? error_new("--force goes with --install") : NULL;
}

static struct error *find_folder(struct buffer *result)
{
    AUTO_FREE char *path = NULL;
    TRY(hsdis_find(&path));
    AUTO_FREE char *folder = path_folder(path);
    buffer_printf(result, "%s\n", folder);
    return NULL;
}

static struct error *install(const struct hsdis_settings *settings, struct buffer *result)
{
    AUTO(hsdis_installation_free) struct hsdis_installation installation = {0};
    struct error *error = hsdis_install(settings->jdk, settings->force, &installation);
    vector_each (step, &installation.steps) {
        text_add_printable(result, *step, !terminal_has_unicode());
        buffer_print(result, "\n");
    }
    return error;
}

static struct error *act(const struct hsdis_settings *settings)
{
    AUTO(destination_close) struct destination destination = {0};
    TRY(destination_open(&destination, NULL));
    AUTO(buffer_free) struct buffer result = {0};
    struct error *error = settings->jdk ? install(settings, &result) : find_folder(&result);
    return error_first(error, destination_write(&destination, buffer_bytes(&result)));
}

static int hsdis_main(const struct command *command, char **words)
{
    struct hsdis_settings settings = {0};
    struct arguments arguments = {0};
    int status;
    if (command_parse(command, words, &settings, &arguments, &status)) {
        struct error *error = check_usage(&settings, arguments.words.items[0]);
        if (error)
            status = command_fail_usage(command, error);
        else if ((error = act(&settings)))
            status = command_fail(command, error);
    }
    vector_free(&arguments.words);
    return status;
}

const struct command hsdis_command = {
    .name = "hsdis",
    .summary = "Give a JDK a disassembler, for PrintAssembly, perfasm and JITWatch",
    .usage = "(--dir | --install JDK)",
    .description =
        "hotasm's decoder also comes as the hsdis plug-in that HotSpot loads. hotasm itself does not need it.",
    .examples =
        "  hotasm hsdis --install \"$JAVA_HOME\"\n"
        "  " HOTASM_LIBRARY_PATH "=$(hotasm hsdis --dir) java -XX:+UnlockDiagnosticVMOptions -XX:+PrintAssembly Main\n",
    .groups = (const struct option_group[]){{.title = "Options", .options = options}, {0}},
    .main = hsdis_main,
};
