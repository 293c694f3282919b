#include "analyze/model/finding.h"

const char *finding_kind_name(enum finding_kind kind)
{
    static const char *const names[] = {
#define NAME_OF(kind, name, shows) name,
        FINDING_KINDS(NAME_OF)
#undef NAME_OF
    };
    return names[kind];
}

bool finding_kind_shows_in_listing(enum finding_kind kind)
{
    static const bool answers[] = {
#define ANSWER_OF(kind, name, shows) shows,
        FINDING_KINDS(ANSWER_OF)
#undef ANSWER_OF
    };
    return answers[kind];
}

const char *certainty_name(enum certainty certainty)
{
    return certainty == CERTAINTY_SHOWN ? "shown" : "likely";
}

size_t findings_number_at(const struct findings *findings, const struct code *code, uint32_t offset)
{
    vector_each (finding, &findings->all)
        vector_each (mark, &finding->marks)
            if (mark->code == code && mark->offset == offset)
                return (size_t)(finding - findings->all.items) + 1;
    return 0;
}

void findings_free(struct findings *findings)
{
    vector_each (finding, &findings->all)
        vector_free(&finding->marks);
    vector_free(&findings->all);
}
