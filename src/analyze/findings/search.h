/* What the rules of findings work with, and where they put what they find. */
#pragma once

#include "analyze/cache/analysis_cache.h"
#include "analyze/findings/runtime_family.h"
#include "analyze/model/report.h"
#include "base/text.h"

struct finding_search {
    const struct report *report; /* It has its tables, kinds of time and loops, but no listings yet. */
    struct analysis_cache *cache;
    struct arena *arena; /* It holds the findings' texts. */
    /* These are of the code that is_hot_code() picks, the hottest first. They have their operations and values. */
    VECTOR(const struct code_analysis *) hot;
    VECTOR(struct finding *) found;
    struct map claimed;      /* It has the instructions whose time a finding has explained, each with that finding. */
    struct map taken_pieces; /* It has such pieces of the runtime's and the kernel's time. */
    struct map *known_lines; /* It has the methods and files that have lines, once made_up_methods.c has asked. */
    double hidden_share;     /* This much of the CPU time is in a kernel that was not sampled. */
    enum runtime_family family;
    bool has_cpu_time; /* The first event measures it, with enough samples. */
};

/* Starts a finding with no share. It is dropped in the end unless it gains enough, alone or with others at its line. */
NEVER_NULL struct finding *finding_add(struct finding_search *search, enum finding_kind kind, enum certainty certainty,
                                       const char *summary);

void finding_mark(struct finding *finding, const struct code *code, uint32_t offset);

/* Adds a sentence of evidence, if there is room. */
void finding_tell(struct finding_search *search, struct finding *finding, const char *format, ...) PRINTF_LIKE(3, 4);

/*
 * Adds the time that is blamed on an instruction to the finding's share, unless another finding has it. So the rule for
 * a cause, which runs first, leaves nothing to the rules for its symptoms.
 */
void finding_claim(struct finding_search *search, struct finding *finding, const struct code_analysis *analysis,
                   uint32_t index);

/* Takes back a finding's share, and its claims on the instructions of some code. */
void finding_withdraw(struct finding_search *search, struct finding *finding, const struct code_analysis *analysis);

/* Keeps an instruction from the rules that follow, and adds its time to no finding. */
void search_withhold(struct finding_search *search, const struct code *code, uint32_t index);

/* Returns what finding_claim would add. */
double search_unclaimed_share(const struct finding_search *search, const struct code_analysis *analysis,
                              uint32_t index);

/* Words a share of the samples as one of all the CPU time, which is what a finding's own share becomes in the end. */
static inline struct short_text search_share_text(const struct finding_search *search, double share)
{
    return text_share(share * (1 - search->hidden_share), 1);
}

/* Returns the greatest finding of a kind so far, or NULL. */
struct finding *search_greatest(const struct finding_search *search, enum finding_kind kind);

/* Returns the analysis of some code if that is hot, and otherwise NULL. */
const struct code_analysis *search_analysis(const struct finding_search *search, const struct code *code);

/* Orders a vector of pointers to code. */
int hottest_code_first(const void *left, const void *right);
