#include "analyze/report/named_code.h"

#include "base/text.h"
#include "recording/line_table.h"

static bool name_matches(const char *glob, const char *name, const char *signature)
{
    AUTO_FREE char *whole =
        signature && *signature && strchr(glob, '(') ? string_format("%s%s", name, signature) : NULL;
    return text_matches(glob, name) || (whole && text_matches(glob, whole));
}

static bool inlines_match(const char *glob, const struct code *code)
{
    AUTO(line_table_free) struct line_table lines = {0};
    line_table_decode(code->lines, &lines);
    vector_each (method, &lines.methods)
        if (name_matches(glob, method->name, method->signature))
            return true;
    return false;
}

bool *named_code_find(const struct profile *profile, const char *glob)
{
    bool *is_named = memory_zeroed(profile->codes.count, sizeof *is_named), any = false;
    if (!glob)
        return is_named;
    vector_each (code, &profile->codes)
        any |= is_named[(*code)->number] =
            !((*code)->flags & CODE_BYTECODES) && name_matches(glob, (*code)->name, (*code)->signature);
    if (any)
        return is_named;
    vector_each (code, &profile->codes)
        is_named[(*code)->number] = (*code)->sampled_addresses.count && inlines_match(glob, *code);
    return is_named;
}
