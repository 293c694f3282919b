#include "cli/self_test/self_test.h"

#include "analyze/report/report_builder.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/self_test/judge.h"
#include "cli/self_test/trial.h"
#include "collect/os/host.h"
#include "collect/os/processor.h"
#include "collect/os/signals.h"
#include "collect/record/samplers.h"
#include "profile/select/profile_builder.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/utsname.h>
#include <unistd.h>

#define RECORDING "self-test.hotasm"
#define CLASS_FILE "SelfTest.class"
#define TRUTH_WORD "truth "

enum { QUOTED_LIMIT = 600, CLASS_SIZE_LIMIT = 1 << 20 };

struct self_test {
    struct test_results *results;
    const char *hotasm;
    struct workspace workspace;
    bool has_sampled_cycles; /* This is about the last recording. */
};

/* Returns the start of what a command said, on one line. */
static const char *quoted(struct self_test *test, const char *text)
{
    text += text_starts_with(text, "hotasm: ") ? strlen("hotasm: ") : 0;
    AUTO_FREE char *line = string_format("%.*s", QUOTED_LIMIT, text);
    for (char *at = line; (at = strchr(at, '\n'));)
        *at = ' ';
    return arena_intern(&test->results->arena, line);
}

static bool read_truth(const char *output, struct workload_truth *truth)
{
    char *at = strstr(output, TRUTH_WORD);
    if (!at)
        return false;
    at += strlen(TRUTH_WORD);
    for (size_t i = 0; i < WORKLOAD_PHASE_COUNT; i++)
        truth->times[i] = strtoull(at, &at, 10);
    return true;
}

static struct error *judge_recording(struct self_test *test, const struct workload_truth *truth)
{
    AUTO_FREE char *path = string_format("%s/" RECORDING, test->workspace.path),
                   *glob = string_format("%s*", truth->prefix);
    AUTO(recording_store_free) struct recording_store store = {0};
    AUTO(loaded_recording_free) struct loaded_recording recording = {0};
    AUTO_POINTER(profile_free) struct profile *profile = NULL;
    TRY(recording_load(path, &store, &recording));
    TRY(profile_select(&recording, &(struct selection){0}, DETAIL_ADDRESSES, &profile));
    const struct source_options sources = {.skip = true};
    AUTO_POINTER(analysis_cache_free) struct analysis_cache *cache = analysis_cache_new(profile, &sources);
    struct report_options options = REPORT_DEFAULTS;
    options.method = glob;
    AUTO(report_free) struct report report = report_build(cache, &options, CACHE_FOR_REPORT_ONLY);
    test->has_sampled_cycles = profile->events.count && profile->events.items->flags & EVENT_IS_HARDWARE;
    judge_report(&report, truth, test->results);
    return NULL;
}

/* Returns false if the sampler could not start, which is the outcome `if_refused`. */
static bool profile_and_judge(struct self_test *test, const char *sampler, const char *const *program,
                              struct workload_truth truth, enum test_outcome if_refused)
{
    AUTO(vector_free) VECTOR(const char *) command = {0};
    for (const char *const *word = TEXT_LIST(test->hotasm, "record", "--sampler", sampler, "-o", RECORDING); *word;
         word++)
        vector_push(&command, *word);
    if (!truth.is_without_stacks)
        vector_push(&command, "-g");
    vector_push(&command, "--");
    test->has_sampled_cycles = false;
    for (; *program; program++)
        vector_push(&command, *program);
    vector_push(&command, NULL);
    AUTO(trial_free) struct trial trial = {0};
    AUTO_POINTER(error_free) struct error *error = trial_run(command.items, test->workspace.path, &trial);
    bool has_run = !error && read_truth(trial.output, &truth);
    if (!error && !has_run && trial.status == EXIT_OWN_FAILURE) {
        test_results_add(test->results, "start", if_refused, "%s", quoted(test, trial.errors));
        return false;
    }
    if (!error && (!has_run || trial.status))
        error = error_new("the exit status was %d: %s", trial.status,
                          quoted(test, *trial.errors ? trial.errors : trial.output));
    if (!error)
        error = judge_recording(test, &truth);
    if (error)
        test_results_add(test->results, "run", TEST_FAILED, "%s", error->message);
    return true;
}

/* Returns the name of the first sampler that started, or NULL. */
static const char *test_samplers(struct self_test *test)
{
    AUTO_FREE char *workload = host_installed_path("lib/hotasm", "self-test-workload");
    const char *first = NULL;
    for (const struct sampler_choice *choice = sampler_choices; choice->type && !signals_interruption(); choice++) {
        const char *name = test->results->subject = choice->type->name;
        /* The system may withhold the others, and the timer sampler needs only hotasm's own files. */
        bool must_start = text_equal(name, "timer") || (!first && !choice[1].type);
        if (profile_and_judge(test, name, TEXT_LIST(workload), (struct workload_truth){.prefix = "self_test_"},
                              must_start ? TEST_FAILED : TEST_SKIPPED) &&
            !first)
            first = name;
        /* Without -g, the default event is precise where it can be, and so takes another way through the kernel. */
        if (test->has_sampled_cycles && !signals_interruption()) {
            test->results->subject = "perf-flat";
            profile_and_judge(test, name, TEXT_LIST(workload),
                              (struct workload_truth){.prefix = "self_test_", .is_without_stacks = true}, TEST_FAILED);
        }
    }
    return first;
}

static char *find_java(void)
{
    AUTO_FREE char *found = path_find_program("java");
    if (!found && getenv("JAVA_HOME"))
        found = string_format("%s/bin/java", getenv("JAVA_HOME"));
    return found ? realpath(found, NULL) : NULL;
}

/* A class path cannot hold every character that the installation's path may have. */
static struct error *copy_class(const struct workspace *workspace)
{
    AUTO_FREE char *path = host_installed_path("share/hotasm", CLASS_FILE);
    AUTO(buffer_free) struct buffer contents = {0};
    AUTO_CLOSE int from = file_open_regular(path);
    int failure = from < 0 ? errno : file_read_some(from, CLASS_SIZE_LIMIT, &contents);
    AUTO_CLOSE int to = failure ? -1 : openat(workspace->fd, CLASS_FILE, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    failure = failure ? failure : to < 0 ? errno : file_write_all(to, contents.data, contents.size);
    return failure ? error_system(failure, "cannot copy \"%s\"", path) : NULL;
}

static void test_jvm(struct self_test *test, const char *sampler)
{
    test->results->subject = "java";
    AUTO_FREE char *java = find_java();
    if (!java) {
        test_results_add(test->results, "start", TEST_SKIPPED, "there is no java on PATH or in JAVA_HOME");
        return;
    }
    AUTO(trial_free) struct trial version = {0};
    AUTO_POINTER(error_free)
    struct error *error = trial_run(TEXT_LIST(java, "-XX:-UsePerfData", "-version"), test->workspace.path, &version);
    /* macOS has a java command even where it has no JVM. */
    if (error || version.status) {
        test_results_add(test->results, "start", TEST_SKIPPED, "%s",
                         error ? error->message : quoted(test, version.errors));
        return;
    }
    const char *last_line = strrchr(version.errors, '\n');
    test_results_add_fact(test->results, "java", quoted(test, last_line ? last_line + 1 : version.errors));
    error = copy_class(&test->workspace);
    if (error) {
        test_results_add(test->results, "start", TEST_FAILED, "%s", error->message);
        return;
    }
    /* These options have each method compiled by itself before the measuring begins, however busy the machine is. */
    profile_and_judge(test, sampler,
                      TEXT_LIST(java, "-XX:-UsePerfData", "-Xbatch", "-XX:-TieredCompilation",
                                "-XX:CompileThreshold=200", "-XX:CompileCommand=quiet",
                                "-XX:CompileCommand=dontinline,SelfTest::*", "-cp", ".", "SelfTest"),
                      (struct workload_truth){.prefix = "SelfTest::", .is_java = true}, TEST_FAILED);
}

static void describe_machine(struct test_results *results)
{
    struct utsname system = {0};
    uname(&system);
    AUTO_FREE char *processor = host_processor();
    /* Arm Linux has no name for its processor. */
    processor = processor ? processor : processor_identity();
    test_results_add_fact(results, "hotasm", HOTASM_VERSION ", for " HOTASM_ARCHITECTURE);
    test_results_add_fact(results, "system",
                          arena_format(&results->arena, "%s %s %s", system.sysname, system.release, system.machine));
    test_results_add_fact(results, "processor",
                          arena_format(&results->arena, "%s, %ld CPUs", processor ? processor : "unknown",
                                       sysconf(_SC_NPROCESSORS_ONLN)));
    test_results_add_fact(results, "user", geteuid() ? "not root" : "root");
}

struct error *self_test_run(struct test_results *results)
{
    AUTO_FREE char *hotasm = host_program_path();
    if (!hotasm)
        return error_new("the system does not tell where hotasm's own program is");
    struct self_test test = {.results = results, .hotasm = hotasm};
    int failure = signals_take_over();
    if (!failure)
        failure = signals_forward_to(0);
    struct error *error = failure ? error_system(failure, "cannot take signals") : workspace_create(&test.workspace);
    if (!error) {
        describe_machine(results);
        const char *sampler = test_samplers(&test);
        if (sampler && !signals_interruption())
            test_jvm(&test, sampler);
    }
    workspace_remove(&test.workspace);
    signals_restore();
    return error;
}
