#include "recording/diagnostic_kinds.h"

#include "base/text.h"

static const struct {
    const char *code;
    unsigned effects;
} kinds[DIAGNOSTIC_OTHER + 1] = {
#define ENTRY_OF(kind, its_code, check, its_effects) [kind] = {.code = its_code, .effects = its_effects},
    DIAGNOSTIC_TABLE(ENTRY_OF)
#undef ENTRY_OF
};

const char *diagnostic_code(enum diagnostic_kind kind)
{
    return kinds[kind].code;
}

enum diagnostic_kind diagnostic_kind_of(const char *code)
{
    enum diagnostic_kind kind = 0;
    while (kind < DIAGNOSTIC_OTHER && !text_equal(kinds[kind].code, code))
        kind++;
    return kind;
}

bool diagnostic_has_effect(enum diagnostic_kind kind, enum diagnostic_effect effect)
{
    return kinds[kind].effects & effect;
}
