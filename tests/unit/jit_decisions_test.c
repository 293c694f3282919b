/* Reading HotSpot's compilation log and its commands, and the findings that follow from its decisions. */
#include "support.h"

#include "analyze/jit/compiler_options.h"
#include "base/clock.h"
#include "base/file.h"
#include "formats/compile_log.h"
#include "recording/kept_calls.h"
#include "recording/tier_layout.h"

static void describe(void *out, const struct log_event *event)
{
    buffer_printf(out, "%d %d %dms %d %s", event->kind, (int)event->compile_id, (int)(event->time / 1000000),
                  event->cause, event->text);
    if (*event->site.method)
        buffer_printf(out, " %s@%d from %d", event->site.method, (int)event->site.index, (int)event->outermost.index);
    if (*event->method.name)
        buffer_printf(out, " %s%s osr=%d", event->method.name, event->method.signature, event->is_osr);
    struct kept_call call;
    for (struct cursor cursor = cursor_over(event->calls); kept_calls_next(&cursor, &call);) {
        for (size_t i = 0; i < call.path.size; i++)
            buffer_printf(out, "/%d", call.path.data[i]);
        buffer_printf(out, " %s>%s %d %s;", call.caller, call.callee, (int)call.callee_size, call.reason);
    }
    buffer_print(out, "\n");
}

TEST(a_torn_log_gives_each_whole_event_and_not_the_code_that_was_only_replaced)
{
    AUTO_CLOSE int fd = file_open_regular("tests/fuzz/seeds/compile_log/events");
    AUTO(buffer_free) struct buffer file = {0};
    AUTO(buffer_free) struct buffer events = {0};
    assert_int_equal(file_read_some(fd, SIZE_MAX, &file), 0);
    AUTO(compile_log_free) struct compile_log log = {.listen = describe, .context = &events};
    compile_log_feed(&log, buffer_bytes(&file));
    assert_string_equal(
        buffer_text(&events),
        "0 0 0ms 0 /tmp/hs_c7_pid5.log\n"
        "1 3 100ms 0 \n"
        "3 3 1250ms 1 bimorphic a.B::<init>@19 from 4\n"
        "4 3 1250ms 1 \n"
        "4 4 2001ms 3 a.C\n"
        "6 0 3000ms 0 out of nodes A::g(J)J osr=1\n"
        "2 5 4000ms 0  A::f()V osr=0/4 f>a.B::g 400 hot method too big;/6/15/1 f>a.B::g 400 virtual call;\n"
        "5 7 4500ms 0 out of nodes A::g(J)J osr=0\n");
}

static enum command_match match(const char *commands, const char *method, const char *signature)
{
    AUTO(arena_free) struct arena arena = {0};
    AUTO(runtime_free) struct runtime runtime = {0};
    runtime_add_fact(&runtime, &arena, (struct runtime_fact_record){.name = "CompileCommand", .text = commands});
    return compiler_command(&runtime, "dontinline", method, signature);
}

TEST(each_spelling_of_a_command_matches_its_method_only)
{
    static const char *const spellings[] = {
        "dontinline,a/B.run",      "dontinline,a.B::run",
        "dontinline a/B run",      "DontInline,*.run",
        "dontinline,*::r*",        "dontinline,a/B.run(I)",
        "dontinline a/B run (I)V", "quiet\ndontinline,x/Y.z\n dontinline,a.B::run,true"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        assert_int_equal(match(spellings[i], "a.B::run", "(I)V"), COMMAND_MATCHES);
        assert_int_equal(match(spellings[i], "a.B::walk", "(I)V"), COMMAND_IS_FOR_OTHERS);
    }
    assert_int_equal(match("dontinline,a/B.run(I)", "a.B::run", "(J)V"), COMMAND_IS_FOR_OTHERS);
    assert_int_equal(match("dontinline,B.run", "a.B::run", "()V"), COMMAND_IS_FOR_OTHERS);
    assert_int_equal(match("inline,a/B.run\n#dontinline,a/B.run", "a.B::run", "()V"), COMMAND_IS_ABSENT);
    assert_int_equal(match("dontinline,a/B.run,false", "a.B::run", "()V"), COMMAND_IS_ABSENT);
}

enum { METHOD_ADDRESS = 0x10000, UNPACKER_ADDRESS = 0x20000, OTHER_ADDRESS = 0x30000 };

static void add_samples(struct draft *draft, uint32_t pid, uint64_t address, uint64_t milliseconds)
{
    for (uint64_t i = 1; i <= milliseconds; i++)
        writer_add_sample(
            draft->writer,
            &(struct sample){
                .time = i * MILLISECOND, .address = address, .period = MILLISECOND, .pid = pid, .tid = pid});
}

static void add_flag(struct draft *draft, uint32_t pid, const char *name, uint64_t value)
{
    writer_add(draft->writer, &(struct record){.type = RECORD_RUNTIME_FACT,
                                               .runtime_fact = {.pid = pid, .name = name, .value = value}});
}

/* Adds a JVM that spends its time in one method, at one tier. */
static void add_jvm(struct draft *draft, uint32_t pid, enum tier tier, uint64_t milliseconds)
{
    add_flag(draft, pid, "TieredCompilation", true);
    draft_add_code(
        draft,
        (struct code_record){.name = "A::f",
                             .signature = "()V",
                             .producer_name = code_producer_name(tier == TIER_C2 ? PRODUCER_C2 : PRODUCER_C1),
                             .address = METHOD_ADDRESS,
                             .pid = pid,
                             .flags = CODE_HAS_TIER,
                             .tier = tier,
                             .bytecode_size = 100},
        BYTES("\x90\xc3"));
    add_samples(draft, pid, METHOD_ADDRESS, milliseconds);
}

/* They come 10 ms apart. */
static void add_traps(struct draft *draft, struct deoptimisation_record trap, int records)
{
    trap.method = "A::f";
    trap.signature = "()V";
    trap.cause = CAUSE_TRAP;
    for (int i = 0; i < records; i++) {
        trap.time += 10 * MILLISECOND;
        writer_add(draft->writer, &(struct record){.type = RECORD_DEOPTIMISATION, .deoptimisation = trap});
    }
}

static const struct finding *finding_of(const struct report *report, enum finding_kind kind)
{
    vector_each (finding, &report->findings.all)
        if (finding->kind == kind)
            return finding;
    return NULL;
}

static struct report *report_of_discards(uint32_t jvms, int discards, uint64_t milliseconds)
{
    struct draft draft = draft_new(0);
    for (uint32_t pid = 1; pid <= jvms; pid++) {
        add_jvm(&draft, pid, TIER_PROFILING_C1, milliseconds);
        add_traps(&draft, (struct deoptimisation_record){.pid = pid, .count = 1, .flags = DEOPTIMISATION_DISCARDS},
                  discards);
    }
    return report_from_draft(&draft, NULL, NULL);
}

TEST(warm_ups_of_many_jvms_do_not_add_up_to_a_finding)
{
    AUTO_POINTER(report_discard) struct report *report = report_of_discards(30, 1, 200);
    assert_null(finding_of(report, FINDING_DEOPTIMISATION));
    assert_null(finding_of(report, FINDING_NOT_COMPILED));
}

TEST(warm_ups_of_many_jvms_do_not_excuse_code_that_stays_behind)
{
    AUTO_POINTER(report_discard) struct report *report = report_of_discards(12, 1, 1100);
    assert_non_null(finding_of(report, FINDING_NOT_COMPILED));
    assert_true(finding_of(report, FINDING_NOT_COMPILED)->share > 0.99);
}

TEST(churn_in_each_of_many_jvms_has_the_count_of_one_and_the_share_of_all)
{
    AUTO_POINTER(report_discard) struct report *report = report_of_discards(30, 12, 200);
    const struct finding *finding = finding_of(report, FINDING_DEOPTIMISATION);
    assert_non_null(finding);
    assert_true(finding->share > 0.99);
    assert_contains(finding->evidence[0], "12 times in 110 ms: it took a trap, whose reason is not known");
    assert_contains(finding->advice, "--jit-log");
}

TEST(only_a_jvm_that_runs_long_misses_c2)
{
    for (uint64_t longest = 200; longest <= 2000; longest *= 10) {
        struct draft draft = draft_new(0);
        for (uint32_t pid = 1; pid <= 11; pid++) {
            add_jvm(&draft, pid, TIER_PLAIN_C1, pid == 5 ? longest : 200);
            add_flag(&draft, pid, "TieredStopAtLevel", TIER_PLAIN_C1);
        }
        AUTO_POINTER(report_discard) struct report *report = report_from_draft(&draft, NULL, NULL);
        const struct finding *finding = finding_of(report, FINDING_NOT_COMPILED);
        assert_true(longest == 200 ? !finding : finding && finding->share > 0.49 && finding->share < 0.51);
    }
}

TEST(one_jvm_says_nothing_of_a_namesake_in_another)
{
    struct draft draft = draft_new(0);
    add_jvm(&draft, 1, TIER_C2, 2000);
    add_jvm(&draft, 2, TIER_PROFILING_C1, 2000);
    writer_add(draft.writer,
               &(struct record){.type = RECORD_REFUSAL,
                                .refusal = {.pid = 1, .method = "A::f", .signature = "()V", .reason = "no"}});
    AUTO_POINTER(report_discard) struct report *report = report_from_draft(&draft, NULL, NULL);
    const struct finding *finding = finding_of(report, FINDING_NOT_COMPILED);
    assert_non_null(finding);
    assert_int_equal(finding->certainty, CERTAINTY_LIKELY);
}

/* The traps go on for a second, in which the JVM is busy with other work of its own. */
static struct report *report_of_storm(uint64_t end)
{
    struct draft draft = draft_new(0);
    add_jvm(&draft, 1, TIER_C2, 100);
    draft_add_code(&draft,
                   (struct code_record){.name = "UncommonTrapBlob",
                                        .producer_name = code_producer_name(PRODUCER_STUB),
                                        .address = UNPACKER_ADDRESS,
                                        .pid = 1},
                   BYTES("\x90\xc3"));
    add_samples(&draft, 1, UNPACKER_ADDRESS, 10);
    writer_add(draft.writer,
               &(struct record){.type = RECORD_MODULE, .module = {.id = MODULE_FIRST_FILE, .path = "/jdk/libjvm.so"}});
    writer_add(
        draft.writer,
        &(struct record){.type = RECORD_MAPPING,
                         .mapping = {.pid = 1, .address = OTHER_ADDRESS, .size = 4096, .module = MODULE_FIRST_FILE}});
    draft_add_code(&draft, (struct code_record){.name = "JVM_InternString", .module = MODULE_FIRST_FILE},
                   BYTES("\x90\xc3"));
    add_samples(&draft, 1, OTHER_ADDRESS, 890);
    add_traps(&draft,
              (struct deoptimisation_record){
                  .pid = 1, .count = 100, .flags = DEOPTIMISATION_IS_LOGGED, .reason = "range_check"},
              100);
    return report_from_draft(&draft, &(struct selection){.to = end}, NULL);
}

TEST(a_storm_without_stacks_is_estimated_from_its_samples_and_may_have_ended)
{
    AUTO_POINTER(report_discard) struct report *lasting = report_of_storm(SECOND + MILLISECOND);
    AUTO_POINTER(report_discard) struct report *ended = report_of_storm(3 * SECOND);
    const struct finding *finding = finding_of(lasting, FINDING_DEOPTIMISATION);
    assert_non_null(finding);
    assert_non_null(finding_of(ended, FINDING_DEOPTIMISATION));
    assert_int_equal(finding->certainty, CERTAINTY_LIKELY);
    assert_true(finding->share > 0.03 && finding->share < 0.15);
    assert_contains(finding->evidence[1], "does not end");
    assert_contains(finding_of(ended, FINDING_DEOPTIMISATION)->evidence[1], "came 2.00 s before the end");
}

RUN_TESTS(CASE(warm_ups_of_many_jvms_do_not_add_up_to_a_finding),
          CASE(warm_ups_of_many_jvms_do_not_excuse_code_that_stays_behind),
          CASE(churn_in_each_of_many_jvms_has_the_count_of_one_and_the_share_of_all),
          CASE(only_a_jvm_that_runs_long_misses_c2), CASE(one_jvm_says_nothing_of_a_namesake_in_another),
          CASE(a_storm_without_stacks_is_estimated_from_its_samples_and_may_have_ended),
          CASE(a_torn_log_gives_each_whole_event_and_not_the_code_that_was_only_replaced),
          CASE(each_spelling_of_a_command_matches_its_method_only))
