/* The steps from a recording to a report: loading, selecting, and the cache of analyses. */
#include "support.h"

#include "analyze/cache/analysis_cache.h"
#include "base/file.h"
#include "profile/model/library_role.h"
#include "profile/select/profile_builder.h"
#include "view/view.h"

#define JVM_RECORDING "tests/data/format-1-jvm.hotasm"

static struct buffer contents_of(const char *path)
{
    AUTO_CLOSE int fd = file_open_regular(path);
    struct buffer file = {0};
    assert_int_equal(file_read_some(fd, SIZE_MAX, &file), 0);
    return file;
}

static uint64_t samples_selected(const struct loaded_recording *recording, struct selection selection)
{
    AUTO_POINTER(profile_free) struct profile *profile = NULL;
    assert_succeeds(profile_select(recording, &selection, DETAIL_TIMELINE, &profile));
    uint64_t in_codes = 0;
    vector_each (code, &profile->codes)
        in_codes += code_first_tally(*code).samples;
    assert_int_equal(in_codes, profile->events.items->total.samples);
    return in_codes;
}

/* The periods are random, so that each sample takes several bytes. */
static void assert_serves_selections(uint64_t count, bool rereads_samples)
{
    struct draft draft = draft_new(0);
    draft_add_code(&draft, (struct code_record){.name = "f", .address = 0x1000, .pid = 1}, BYTES("\x90\xc3"));
    for (uint64_t time = 1, seed = 1; time <= count; time++) {
        uint64_t period = 1 + random_below(&seed, UINT32_MAX);
        writer_add_sample(draft.writer,
                          &(struct sample){.time = time, .address = 0x1001, .period = period, .pid = 1, .tid = 1});
    }
    AUTO(buffer_free) struct buffer file = draft_finish(&draft);
    AUTO(recording_store_free) struct recording_store store = {0};
    AUTO(loaded_recording_free) struct loaded_recording recording = {0};
    struct reader *reader;
    assert_succeeds(reader_open_bytes(buffer_bytes(&file), "draft", &reader));
    assert_succeeds(recording_load_from(reader, "draft", &store, &recording));
    assert_int_equal(recording.rereads_samples, rereads_samples);
    assert_int_equal(samples_selected(&recording, (struct selection){.to = 31}), 30);
    assert_int_equal(samples_selected(&recording, (struct selection){.from = 31}), count - 30);
    assert_int_equal(samples_selected(&recording, (struct selection){0}), count);
}

TEST(one_loaded_recording_serves_any_number_of_selections)
{
    assert_serves_selections(100, false);
    assert_serves_selections(40000, false);
    assert_serves_selections(150000, true);
}

TEST(cache_keeps_an_analysis_and_counts_one_that_had_to_be_made_again)
{
    AUTO(recording_store_free) struct recording_store store = {0};
    AUTO(loaded_recording_free) struct loaded_recording recording = {0};
    AUTO_POINTER(profile_free) struct profile *profile = NULL;
    assert_succeeds(recording_load(JVM_RECORDING, &store, &recording));
    assert_succeeds(profile_select(&recording, &(struct selection){0}, DETAIL_ADDRESSES, &profile));
    AUTO_POINTER(analysis_cache_free)
    struct analysis_cache *cache = analysis_cache_new(profile, &(struct source_options){.skip = true});
    const struct code *code = profile->codes.items[0];
    const struct hot_loop *loops = analysis_cache_analyze(cache, code)->loops;
    assert_ptr_equal(analysis_cache_analyze(cache, code)->loops, loops);
    assert_int_equal(cache->repeats, 0);
    analysis_cache_release(cache, code);
    assert_ptr_not_equal(analysis_cache_analyze(cache, code)->loops, loops);
    assert_int_not_equal(cache->repeats, 0);
}

/* report_with_detail fails the test if any code is decoded twice. */
TEST(no_choice_of_options_decodes_code_twice_and_no_view_changes_the_report)
{
    static const char *const paths[] = {JVM_RECORDING, "tests/data/format-1.hotasm",
                                        "tests/data/format-1-stacks.hotasm"};
    static const char *const views[] = {"text", "json", "html", "pprof", "folded"};
    uint64_t seed = 1;
    for (int round = 0; round < 100; round++) {
        AUTO(buffer_free) struct buffer file = contents_of(paths[random_below(&seed, COUNT_OF(paths))]);
        const struct view *view = view_find(views[random_below(&seed, COUNT_OF(views))]);
        struct report_options options = REPORT_DEFAULTS;
        options.threshold = random_below(&seed, 3) ? (double)random_below(&seed, 100) : 0;
        options.loop = random_below(&seed, 4) ? 0 : 1;
        options.method = options.loop || random_below(&seed, 4) ? NULL : "*i*";
        options.blocks = random_below(&seed, 2);
        AUTO_POINTER(report_discard)
        struct report *report = report_with_detail(buffer_bytes(&file), NULL, &options, view->detail);
        AUTO(buffer_free) struct buffer first = {0};
        AUTO(buffer_free) struct buffer second = {0};
        view->render(report, &VIEW_DEFAULTS, &first);
        view->render(report, &VIEW_DEFAULTS, &second);
        assert_true(first.size > 0 && first.size == second.size);
        assert_memory_equal(first.data, second.data, first.size);
    }
}

static struct report *report_of_file_named(const char *path)
{
    struct draft draft = draft_new(0);
    writer_add(draft.writer,
               &(struct record){.type = RECORD_MODULE, .module = {.id = MODULE_FIRST_FILE, .path = path}});
    writer_add(draft.writer,
               &(struct record){.type = RECORD_MAPPING,
                                .mapping = {.pid = 1, .address = 0x1000, .size = 0x1000, .module = MODULE_FIRST_FILE}});
    draft_add_code(&draft, (struct code_record){.name = "f", .module = MODULE_FIRST_FILE},
                   BYTES("\x01\xc2\x01\xc2\xc3"));
    draft_add_sample(&draft, 1, 0x1002, 10);
    struct report_options options = REPORT_DEFAULTS;
    options.skip_stubs = options.skip_interpreter = true;
    return report_from_draft(&draft, NULL, &options);
}

TEST(native_file_is_not_taken_for_the_producer_whose_name_it_has)
{
    static const char *const paths[] = {"/bin/c1", "/bin/c2", "/bin/stub", "/bin/interpreter"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        AUTO_POINTER(report_discard) struct report *report = report_of_file_named(paths[i]);
        assert_int_equal(report->listed.count, 1);
        const struct code *code = report->listed.items[0]->code;
        assert_string_equal(code->origin, path_base(paths[i]));
        assert_false(code_is_hotspots(code));
        assert_int_equal(report->time_kinds[TIME_WORK]->samples, 1);
    }
}

TEST(runtime_is_never_the_programs_own_and_only_it_counts_as_runtime_time)
{
    static const struct {
        const char *path;
        enum library_role role;
    } files[] = {
        {.path = "/l/libjvm.so", .role = LIBRARY_RUNTIME},   {.path = "/l/libclrjit.so", .role = LIBRARY_RUNTIME},
        {.path = "/b/mono-sgen", .role = LIBRARY_RUNTIME},   {.path = "/l/libc.so.6", .role = LIBRARY_STANDARD},
        {.path = "/l/libjava.so", .role = LIBRARY_STANDARD}, {.path = "/l/libcurl.so.4", .role = LIBRARY_OF_PROGRAM}};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        AUTO_POINTER(report_discard) struct report *report = report_of_file_named(files[i].path);
        assert_int_equal(library_role_of(report->listed.items[0]->code), files[i].role);
        assert_int_equal(report->time_kinds[TIME_RUNTIME]->samples, files[i].role == LIBRARY_RUNTIME);
    }
}

TEST(diagnostic_from_a_later_release_keeps_its_code)
{
    struct draft draft = draft_new(0);
    writer_add(draft.writer, &(struct record){.type = RECORD_DIAGNOSTIC,
                                              .diagnostic = {.code = "not-yet-known", .message = "Hello."}});
    AUTO_POINTER(report_discard) struct report *report = report_from_draft(&draft, NULL, NULL);
    assert_string_equal(diagnostic_of(report, "not-yet-known"), "Hello.");
    assert_int_equal(vector_last(&report->diagnostics)->kind, DIAGNOSTIC_OTHER);
}

TEST(manual_explains_exactly_the_diagnostics_of_the_table)
{
    AUTO(buffer_free) struct buffer page = contents_of("docs/troubleshooting.md");
    bool is_explained[DIAGNOSTIC_OTHER + 1] = {0};
    char *table = strstr(buffer_text(&page), "## Diagnostics");
    *strstr(table, "\n## ") = 0;
    for (const char *row = table; (row = strstr(row, "\n| `"));) {
        row += strlen("\n| `");
        AUTO_FREE char *code = string_format("%.*s", (int)strcspn(row, "`"), row);
        assert_string_equal(diagnostic_kind_of(code) == DIAGNOSTIC_OTHER ? "a code of the table" : code, code);
        is_explained[diagnostic_kind_of(code)] = true;
    }
    for (enum diagnostic_kind kind = 0; kind < DIAGNOSTIC_OTHER; kind++)
        if (!is_explained[kind])
            fail_msg("docs/troubleshooting.md has no row for %s", diagnostic_code(kind));
}

RUN_TESTS(CASE(one_loaded_recording_serves_any_number_of_selections),
          CASE(cache_keeps_an_analysis_and_counts_one_that_had_to_be_made_again),
          CASE(no_choice_of_options_decodes_code_twice_and_no_view_changes_the_report),
          CASE(native_file_is_not_taken_for_the_producer_whose_name_it_has),
          CASE(runtime_is_never_the_programs_own_and_only_it_counts_as_runtime_time),
          CASE(diagnostic_from_a_later_release_keeps_its_code),
          CASE(manual_explains_exactly_the_diagnostics_of_the_table))
