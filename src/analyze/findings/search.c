#include "analyze/findings/search.h"

struct finding *finding_add(struct finding_search *search, enum finding_kind kind, enum certainty certainty,
                            const char *summary)
{
    struct finding finding = {.kind = kind, .certainty = certainty, .summary = summary};
    vector_push(&search->found, arena_copy(search->arena, &finding, sizeof finding));
    return *vector_last(&search->found);
}

void finding_mark(struct finding *finding, const struct code *code, uint32_t offset)
{
    vector_each (mark, &finding->marks)
        if (mark->code == code && mark->offset == offset)
            return;
    vector_push(&finding->marks, {.code = code, .offset = offset});
}

void finding_tell(struct finding_search *search, struct finding *finding, const char *format, ...)
{
    if (finding->evidence_count == EVIDENCE_LIMIT)
        return;
    va_list arguments;
    va_start(arguments, format);
    finding->evidence[finding->evidence_count++] = arena_vformat(search->arena, format, arguments);
    va_end(arguments);
}

double search_unclaimed_share(const struct finding_search *search, const struct code_analysis *analysis, uint32_t index)
{
    const struct instruction_samples *sampled = decoded_code_samples(analysis->decoded, index);
    return sampled && !map_get(&search->claimed, analysis->decoded->code->number, index)
               ? report_share(search->report, sampled->blamed, 0)
               : 0;
}

void search_withhold(struct finding_search *search, const struct code *code, uint32_t index)
{
    map_set(&search->claimed, code->number, index, 1);
}

void finding_claim(struct finding_search *search, struct finding *finding, const struct code_analysis *analysis,
                   uint32_t index)
{
    finding->share += search_unclaimed_share(search, analysis, index);
    if (!map_get(&search->claimed, analysis->decoded->code->number, index))
        map_set_pointer(&search->claimed, analysis->decoded->code->number, index, finding);
}

void finding_withdraw(struct finding_search *search, struct finding *finding, const struct code_analysis *analysis)
{
    finding->share = 0;
    for (uint32_t i = 0; i < analysis->count; i++)
        if (map_get_pointer(&search->claimed, analysis->decoded->code->number, i) == finding)
            map_set(&search->claimed, analysis->decoded->code->number, i, 0);
}

struct finding *search_greatest(const struct finding_search *search, enum finding_kind kind)
{
    struct finding *greatest = NULL;
    vector_each (each, &search->found)
        if ((*each)->kind == kind && (!greatest || (*each)->share > greatest->share))
            greatest = *each;
    return greatest;
}

const struct code_analysis *search_analysis(const struct finding_search *search, const struct code *code)
{
    vector_each (analysis, &search->hot)
        if ((*analysis)->decoded->code == code)
            return *analysis;
    return NULL;
}

int hottest_code_first(const void *left, const void *right)
{
    const struct code *a = *(const struct code *const *)left, *b = *(const struct code *const *)right;
    ORDER_BY(code_first_tally(b).weight, code_first_tally(a).weight);
    ORDER_BY(a->number, b->number);
    return 0;
}
