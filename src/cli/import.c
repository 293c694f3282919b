#include "import/import.h"
#include "base/output_file.h"
#include "base/text.h"
#include "cli/destination.h"
#include "cli/recording_step.h"

#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct option_spec own_options[] = {
    {.name = "output",
     .letter = 'o',
     .value_name = "FILE",
     .parse = option_text,
     .offset = offsetof(struct import_options, output),
     .help = "Write the recording here. Default: " DEFAULT_RECORDING ". The one before is kept as FILE.old."},
    {.name = "symfs",
     .letter = 0,
     .value_name = "FOLDER",
     .parse = option_text,
     .offset = offsetof(struct import_options, symfs),
     .help = "Look for the binaries, jitdumps and perf maps of a perf.data under this root: a container's, or a copy."},
    {.name = "debuginfod",
     .parse = option_flag,
     .offset = offsetof(struct import_options, uses_debuginfod),
     .help = "Ask the servers of DEBUGINFOD_URLS for the debug files of a perf.data's binaries."},
    {0},
};

static void warn(const char *message)
{
    print_message("%s", message);
}

static struct error *check_usage(const struct import_options *options)
{
    struct stat status;
    if (!*options->paths)
        return error_new("no file is given; name one, as in \"hotasm import perf.data\", or - for standard input");
    if (text_equal(options->output, "-"))
        return error_new("a recording cannot go to standard output; name a file");
    if (options->symfs && (stat(options->symfs, &status) || !S_ISDIR(status.st_mode)))
        return error_new("--symfs needs a folder, and \"%s\" is none", options->symfs);
    for (const char *const *path = options->paths; *path; path++) {
        AUTO_POINTER(error_free) struct error *clash = destination_check_differs(options->output, *path);
        if (clash)
            return error_new("the recording would overwrite \"%s\", which is to be imported; give -o another name",
                             *path);
    }
    return NULL;
}

static void print_summary(const struct import_options *options, struct import_result result)
{
    AUTO_FREE char *command = recording_step_reading_command(options->output);
    print_message("%s sample%s and %s piece%s of generated code in \"%s\"; read them with: %s%s",
                  text_count(result.samples).text, plural(result.samples), text_count(result.codes).text,
                  plural(result.codes), options->output, command, result.samples ? "" : " --method '*'");
}

static char *volatile unfinished_path;

static void remove_unfinished(int number)
{
    if (unfinished_path)
        unlink(unfinished_path);
    signal(number, SIG_DFL);
    raise(number);
}

/* An import that fails or is interrupted leaves the output as it was. */
static struct error *import_to_file(const struct import_options *options, struct import_result *result)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP};
    signal(SIGXFSZ, SIG_IGN);
    AUTO(output_file_close) struct output_file output = {0};
    TRY(output_file_create(&output, options->output, S_IRUSR | S_IWUSR, true));
    unfinished_path = output.temporary;
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (signal(endings[i], remove_unfinished) == SIG_IGN)
            signal(endings[i], SIG_IGN);
    struct error *error = import_files(options, output.fd, result);
    unfinished_path = NULL;
    return error ? error : output_file_commit(&output);
}

static int import(const struct command *command, const struct import_options *options)
{
    struct error *error = check_usage(options);
    if (error)
        return command_fail_usage(command, error);
    struct import_result result;
    if ((error = import_to_file(options, &result)))
        return command_fail(command, error);
    if ((result.samples || result.codes) && isatty(STDERR_FILENO))
        print_summary(options, result);
    return 0;
}

static int import_main(const struct command *command, char **words)
{
    struct import_options options = {.output = DEFAULT_RECORDING, .warn = warn};
    struct arguments arguments = {0};
    int status;
    if (command_parse(command, words, &options, &arguments, &status)) {
        options.paths = (const char *const *)arguments.words.items;
        status = import(command, &options);
    }
    vector_free(&arguments.words);
    return status;
}

const struct command import_command = {
    .name = "import",
    .summary = "Make a recording from other tools' files",
    .usage = "FILE... [OPTION...]",
    .description =
        "Reads perf.data, perf script text, DTrace output, xctrace XML, jitdumps, perf maps, PrintAssembly logs and\n"
        "hs_err files, told apart by content and gzipped or not. Several files are joined: samples from one, code\n"
        "from another. - is standard input.",
    .examples = "  hotasm import perf.data && hotasm report\n"
                "  hotasm import perf.data --symfs /mnt/image -o server.hotasm\n"
                "  hotasm import MyBench.perf MyBench.log\n"
                "  hotasm import hs_err_pid4242.log && hotasm report --method '*'\n",
    .groups = (const struct option_group[]){{.title = "Options", .options = own_options}, {0}},
    .main = import_main,
};
