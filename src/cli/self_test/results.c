#include "cli/self_test/results.h"

#include "base/text.h"
#include "view/common/json_writer.h"

enum { SCHEMA = 1, VALUE_COLUMN = 11, NAME_COLUMN = 9, DETAIL_COLUMN = 30 };

static const struct {
    const char *name, *word;
    enum ink ink;
} outcomes[] = {[TEST_PASSED] = {.name = "passed", .word = "ok", .ink = INK_NOTE},
                [TEST_FAILED] = {.name = "failed", .word = "FAILED", .ink = INK_HOT},
                [TEST_SKIPPED] = {.name = "skipped", .word = "skipped", .ink = INK_WARM}};

void test_results_add_fact(struct test_results *results, const char *name, const char *value)
{
    vector_push(&results->facts, {.name = name, .value = arena_intern(&results->arena, value)});
}

void test_results_add(struct test_results *results, const char *aspect, enum test_outcome outcome, const char *format,
                      ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *detail = string_vformat(format, arguments);
    va_end(arguments);
    vector_push(&results->checks, {.subject = results->subject,
                                   .aspect = aspect,
                                   .detail = arena_intern(&results->arena, detail),
                                   .outcome = outcome});
}

size_t test_results_count(const struct test_results *results, enum test_outcome outcome)
{
    size_t count = 0;
    vector_each (check, &results->checks)
        count += check->outcome == outcome;
    return count;
}

void test_results_render_text(const struct test_results *results, struct page *page)
{
    vector_each (fact, &results->facts) {
        page_print(page, INK_STRONG, "%s", fact->name);
        page_print_wrapped(page, fact->value, VALUE_COLUMN);
    }
    page_end_line(page);
    vector_each (check, &results->checks) {
        page_print(page, outcomes[check->outcome].ink, "%s", outcomes[check->outcome].word);
        page_pad(page, NAME_COLUMN, 1);
        page_print(page, INK_STRONG, "%s %s", check->subject, check->aspect);
        page_print_wrapped(page, check->detail, DETAIL_COLUMN);
    }
    page_end_line(page);
    size_t failed = test_results_count(results, TEST_FAILED);
    page_print(page, INK_STRONG, "%zu passed, %zu failed, %zu skipped. %s", test_results_count(results, TEST_PASSED),
               failed, test_results_count(results, TEST_SKIPPED),
               failed ? "Do not trust what failed, and please send all of this with a bug report."
                      : "What hotasm reported here agrees with the truth.");
    page_end_line(page);
}

void test_results_render_json(const struct test_results *results, struct page *page)
{
    struct json json = {.out = page->out};
    json_open(&json, NULL, '{');
    json_integer(&json, "schema", SCHEMA);
    json_boolean(&json, "ok", !test_results_count(results, TEST_FAILED));
    vector_each (fact, &results->facts)
        json_string(&json, fact->name, fact->value);
    json_open(&json, "checks", '[');
    vector_each (check, &results->checks) {
        json_open(&json, NULL, '{');
        json_string(&json, "subject", check->subject);
        json_string(&json, "name", check->aspect);
        json_string(&json, "result", outcomes[check->outcome].name);
        json_string(&json, "detail", check->detail);
        json_close(&json, '}');
    }
    json_close(&json, ']');
    json_close(&json, '}');
}

void test_results_free(struct test_results *results)
{
    vector_free(&results->facts);
    vector_free(&results->checks);
    arena_free(&results->arena);
}
