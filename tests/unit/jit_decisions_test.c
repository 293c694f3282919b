/* Reading HotSpot's compilation log, and its commands. */
#include "support.h"

#include "analyze/jit/compiler_options.h"
#include "base/file.h"
#include "formats/compile_log.h"
#include "recording/kept_calls.h"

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

RUN_TESTS(CASE(a_torn_log_gives_each_whole_event_and_not_the_code_that_was_only_replaced),
          CASE(each_spelling_of_a_command_matches_its_method_only))
