#include "cli/command.h"
#include "cli/destination.h"
#include "cli/self_test/self_test.h"
#include "cli/terminal.h"
#include "collect/os/shell_status.h"
#include "collect/os/signals.h"
#include "collect/setup/machine_checks.h"
#include "view/common/json_writer.h"
#include "view/common/page.h"

#define FORMATS "text|json"

enum { SCHEMA = 1, NAME_COLUMN = 5, DETAIL_COLUMN = 24 };

struct doctor_settings {
    int wants_json;
    const char *output;
    bool wants_self_test;
};

static struct error *parse_format(const char *text, void *field)
{
    return option_choose(text, FORMATS, field);
}

static const struct option_spec options[] = {
    {.name = "self-test",
     .parse = option_flag,
     .offset = offsetof(struct doctor_settings, wants_self_test),
     .help = "Profile small built-in programs with each sampler, and check the reports against the truth."},
    {.name = "format",
     .value_name = FORMATS,
     .parse = parse_format,
     .offset = offsetof(struct doctor_settings, wants_json),
     .help = "Default: text."},
    {.name = "output",
     .letter = 'o',
     .value_name = "FILE",
     .parse = option_text,
     .offset = offsetof(struct doctor_settings, output),
     .help = "Write the findings to this file."},
    {0},
};

static void render_text(const struct check_list *checks, struct page *page)
{
    vector_each (check, &checks->results) {
        page_print(page, check->works ? INK_NOTE : INK_WARM, "%s", check->works ? "ok" : "no");
        page_pad(page, NAME_COLUMN, 1);
        page_print(page, INK_STRONG, "%s", check->name);
        page_print_wrapped(page, check->detail, DETAIL_COLUMN);
        if (check->fix) {
            page_pad(page, DETAIL_COLUMN, 0);
            page_print(page, INK_FAINT, "fix: ");
            page_print_foreign(page, INK_SOURCE, check->fix, SIZE_MAX);
            page_end_line(page);
        }
    }
}

static void render_json(const struct check_list *checks, struct page *page)
{
    struct json json = {.out = page->out};
    json_open(&json, NULL, '{');
    json_integer(&json, "schema", SCHEMA);
    json_open(&json, "checks", '[');
    vector_each (check, &checks->results) {
        json_open(&json, NULL, '{');
        json_string(&json, "name", check->name);
        json_boolean(&json, "ok", check->works);
        json_string(&json, "detail", check->detail);
        json_string(&json, "fix", check->fix);
        json_close(&json, '}');
    }
    json_close(&json, ']');
    json_close(&json, '}');
}

static struct error *examine(const struct doctor_settings *settings)
{
    AUTO(destination_close) struct destination destination = {0};
    TRY(destination_open(&destination, settings->output));
    AUTO(check_list_free) struct check_list checks = {0};
    AUTO(buffer_free) struct buffer result = {0};
    machine_checks_run(&checks);
    struct page page = {
        .out = &result, .unicode = terminal_has_unicode(), .colour = destination_wants_colour(&destination)};
    (settings->wants_json ? render_json : render_text)(&checks, &page);
    return destination_write(&destination, buffer_bytes(&result));
}

static struct error *test_self(const struct doctor_settings *settings, int *status)
{
    AUTO(destination_close) struct destination destination = {0};
    TRY(destination_open(&destination, settings->output));
    AUTO(test_results_free) struct test_results results = {0};
    TRY(self_test_run(&results));
    if (signals_interruption()) {
        *status = STATUS_SIGNAL_BASE + signals_interruption();
        return NULL;
    }
    AUTO(buffer_free) struct buffer result = {0};
    struct page page = {
        .out = &result, .unicode = terminal_has_unicode(), .colour = destination_wants_colour(&destination)};
    (settings->wants_json ? test_results_render_json : test_results_render_text)(&results, &page);
    *status = test_results_count(&results, TEST_FAILED) ? EXIT_FAILED : 0;
    return destination_write(&destination, buffer_bytes(&result));
}

static int doctor_main(const struct command *command, char **words)
{
    struct doctor_settings settings = {0};
    struct arguments arguments = {0};
    int status;
    if (command_parse(command, words, &settings, &arguments, &status)) {
        const char *extra = arguments.words.items[0];
        struct error *error = extra                      ? error_new("doctor takes only options, and not \"%s\"", extra)
                              : settings.wants_self_test ? test_self(&settings, &status)
                                                         : examine(&settings);
        if (error)
            status = (extra ? command_fail_usage : command_fail)(command, error);
    }
    vector_free(&arguments.words);
    return status;
}

const struct command doctor_command = {
    .name = "doctor",
    .summary = "Show what works on this machine, and how to fix the rest",
    .usage = "[OPTION...]",
    .description =
        "Checks samplers, counters, the kernel's symbols and code, probes, runtimes and decoders, for the user who\n"
        "runs it. It changes nothing, and its exit status is 0 whatever it finds. With --self-test, it is 1 if a\n"
        "check fails.",
    .examples = "  hotasm doctor\n"
                "  hotasm doctor --self-test\n"
                "  hotasm doctor --format json\n",
    .groups = (const struct option_group[]){{.title = "Options", .options = options}, {0}},
    .main = doctor_main,
};
