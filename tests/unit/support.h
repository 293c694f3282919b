/* What the unit tests share: cmocka, seeded random numbers, and recordings made in memory. */
#pragma once

#include "analyze/model/report.h"
#include "recording/reader.h"
#include "recording/writer.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* cmocka 2 deprecates this for a macro that cmocka 1 lacks, and that draws warnings of its own. */
#ifdef assert_uint_in_range
#undef assert_in_range
#define assert_in_range(value, minimum, maximum)                                                                       \
    _assert_uint_in_range((uintmax_t)(value), (uintmax_t)(minimum), (uintmax_t)(maximum), __FILE__, __LINE__)
#endif

#define TEST(name) static void name(void **state)
#define RUN_TESTS(...)                                                                                                 \
    int main(void)                                                                                                     \
    {                                                                                                                  \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                                               \
        return cmocka_run_group_tests(tests, NULL, NULL);                                                              \
    }
#define CASE cmocka_unit_test

/* The count at the end of ./dev test takes the last line that a skipped test printed for its reason. */
#define SKIP(reason)                                                                                                   \
    do {                                                                                                               \
        print_message("%s\n", reason);                                                                                 \
        skip();                                                                                                        \
    } while (0)

#define BYTES(literal) ((struct bytes){(const uint8_t *)(literal), sizeof(literal) - 1})

/* From 0 to limit - 1; any number if the limit is 0. */
uint64_t random_below(uint64_t *seed, uint64_t limit);

void assert_succeeds(struct error *error);
void assert_fails_with(struct error *error, const char *part);
void assert_contains(const char *text, const char *part);

/* A recording of one event, "cpu-clock", on x86-64, in a temporary file. */
struct draft {
    int fd;
    struct writer *writer;
};

struct draft draft_new(uint64_t event_flags);

/* Generated code. `code` needs its address, time and pid at least. Returns its id. */
uint64_t draft_add_code(struct draft *draft, struct code_record code, struct bytes bytes);

void draft_add_sample(struct draft *draft, uint32_t pid, uint64_t address, uint64_t time);

/* Ends the recording, frees the draft, and returns the file's contents. */
struct buffer draft_finish(struct draft *draft);

/*
 * These return NULL if the file is refused, and fail the test if any code was decoded twice. `selection` and `options`
 * may be NULL. Free the report with report_discard.
 */
struct report *report_with_detail(struct bytes file, const struct selection *selection,
                                  const struct report_options *options, enum detail detail);
struct report *report_from(struct bytes file, const struct selection *selection, const struct report_options *options);
struct report *report_from_draft(struct draft *draft, const struct selection *selection,
                                 const struct report_options *options);
void report_discard(struct report *report);
DEFINE_AUTO_POINTER(struct report, report_discard)

/* The first event's samples in the methods of this name. */
uint64_t samples_in(const struct report *report, const char *method);

/* Its message, or NULL. */
const char *diagnostic_of(const struct report *report, const char *code);
