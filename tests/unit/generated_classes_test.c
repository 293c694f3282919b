#include "support.h"

#include "profile/load/generated_classes.h"
#include "profile/model/generated_names.h"
#include "recording/line_table.h"

struct method {
    uint64_t pid;
    const char *name, *inlined, *called, *expected;
};

static void add_method(struct draft *draft, const struct method *method)
{
    uint64_t id = draft_add_code(draft, (struct code_record){.name = method->name, .pid = method->pid}, BYTES("\xc3"));
    AUTO(line_table_free) struct line_table lines = {0};
    AUTO(buffer_free) struct buffer encoded = {0};
    vector_push(&lines.methods, {.name = method->name});
    vector_push(&lines.frames,
                {.caller = NO_FRAME, .bytecode = method->called ? "invokestatic" : NULL, .detail = method->called});
    if (method->inlined) {
        vector_push(&lines.methods, {.name = method->inlined});
        vector_push(&lines.frames, {.caller = 0, .method = 1});
    }
    line_table_encode(&encoded, &lines);
    writer_add(draft->writer, &(struct record){.type = RECORD_CODE_LINES,
                                               .code_lines = {.code = id, .table = buffer_bytes(&encoded)}});
}

static void check(const struct method *methods, size_t count, bool joins_other_runs)
{
    struct draft draft = draft_new(0);
    for (size_t i = 0; i < count; i++)
        add_method(&draft, &methods[i]);
    AUTO(buffer_free) struct buffer file = draft_finish(&draft);
    AUTO(recording_store_free) struct recording_store store = {0};
    AUTO(loaded_recording_free) struct loaded_recording recording = {0};
    struct reader *reader;
    assert_succeeds(reader_open_bytes(buffer_bytes(&file), "draft", &reader));
    assert_succeeds(recording_load_from(reader, "draft", &store, &recording));
    generated_classes_rename(&recording, joins_other_runs);
    for (size_t i = 0; i < count; i++) {
        const char *expected = methods[i].expected ? methods[i].expected : methods[i].name;
        AUTO(line_table_free) struct line_table lines = {0};
        assert_true(line_table_decode(recording.codes.items[i]->lines, &lines));
        assert_string_equal(recording.codes.items[i]->record.name, expected);
        assert_string_equal(lines.methods.items->name, expected);
    }
}

TEST(lambdas_are_told_by_what_they_call_and_not_by_their_numbers)
{
    const struct method methods[] = {
        {.pid = 1, .name = "a.B$$Lambda$1/0x10::f", .inlined = "a.B::x", .expected = "a.B$$Lambda/x::f"},
        {.pid = 1, .name = "a.B$$Lambda$2/0x20::f", .inlined = "a.B::y", .expected = "a.B$$Lambda/y::f"},
        {.pid = 1, .name = "a.B$$Lambda$2::f", .expected = "a.B$$Lambda/y::f"},
        {.pid = 2, .name = "a.B$$Lambda$1/0x10::f", .inlined = "a.B::y", .expected = "a.B$$Lambda/y::f"},
        {.pid = 2,
         .name = "a.B$$Lambda$1/0x10::f",
         .inlined = "java.lang.Long::valueOf",
         .expected = "a.B$$Lambda/y::f"},
        {.pid = 2,
         .name = "a.B$$Lambda/0x30::f",
         .inlined = "c.Circle::area",
         .called = "c.Shape::area",
         .expected = "a.B$$Lambda/Shape#area::f"},
        {.pid = 2,
         .name = "sun.reflect.GeneratedMethodAccessor3::invoke",
         .called = "a.B::x",
         .expected = "sun.reflect.GeneratedMethodAccessor/B#x::invoke"},
    };
    check(methods, COUNT_OF(methods), false);
}

TEST(lambdas_whose_targets_are_unknown_stay_apart)
{
    const struct method methods[] = {
        {.name = "a.B$$Lambda/0x10::f"},
        {.name = "a.B$$Lambda/0x20::f"},
        {.name = "GeneratedMethodAccessor1::invoke", .expected = "GeneratedMethodAccessor::invoke"},
        {.name = "GeneratedMethodAccessor2::invoke", .expected = "GeneratedMethodAccessor::invoke"},
        {.name = "a.B$$Lambda/0x30::g", .expected = "a.B$$Lambda::g"}};
    check(methods, COUNT_OF(methods), true);
}

TEST(one_jvm_keeps_its_own_names)
{
    check(&(struct method){.name = "a.B$$Lambda/0x10::f", .inlined = "a.B::x"}, 1, false);
}

TEST(only_the_jvms_own_numbers_go)
{
    const char *const rows[][2] = {
        {"jdk.proxy2.$Proxy11::f", "jdk.proxy.$Proxy::f"},
        {"$Proxy0::f", "$Proxy::f"},
        {"java.lang.invoke.LambdaForm$DMH/1234::f", "java.lang.invoke.LambdaForm$DMH::f"},
        {"(La/B$$Lambda$7.0x0000000800c01000;)V", "(La/B$$Lambda;)V"},
        {"long a.B$$Lambda/0x00007f01.f(long)", "long a.B$$Lambda.f(long)"},
        {"a.B$Proxy2::f"},
        {"a.FieldAccessor2::f"},
        {"f /app/0x1/a.js:3"},
    };
    AUTO(arena_free) struct arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_string_equal(name_across_runs(&arena, rows[i][0]), rows[i][rows[i][1] != NULL]);
}

RUN_TESTS(CASE(lambdas_are_told_by_what_they_call_and_not_by_their_numbers),
          CASE(lambdas_whose_targets_are_unknown_stay_apart), CASE(one_jvm_keeps_its_own_names),
          CASE(only_the_jvms_own_numbers_go))
