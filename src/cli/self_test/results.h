/* What the self-test found, and its two forms of output. */
#pragma once

#include "base/arena.h"
#include "base/vector.h"
#include "view/common/page.h"

/* A check is skipped if this machine lacks what it needs, or was too busy for it to tell. */
enum test_outcome { TEST_PASSED, TEST_FAILED, TEST_SKIPPED };

struct test_result {
    const char *subject, *aspect, *detail;
    enum test_outcome outcome;
};

struct test_fact {
    const char *name, *value;
};

/* All zeros is empty. */
struct test_results {
    VECTOR(struct test_fact) facts;
    VECTOR(struct test_result) checks;
    const char *subject; /* The next checks are of this, such as "perf" or "java". It must outlive the results. */
    struct arena arena;
};

/* The name and the aspect must be static, and the rest is copied. */
void test_results_add_fact(struct test_results *results, const char *name, const char *value);
void test_results_add(struct test_results *results, const char *aspect, enum test_outcome outcome, const char *format,
                      ...) PRINTF_LIKE(4, 5);

size_t test_results_count(const struct test_results *results, enum test_outcome outcome);

void test_results_render_text(const struct test_results *results, struct page *page);
void test_results_render_json(const struct test_results *results, struct page *page);

void test_results_free(struct test_results *results);
