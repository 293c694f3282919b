#include "capture/symbols/cxx_declaration.h"

#include "base/text.h"

/* The parameters are the last group in parentheses, unless the name goes on after it or it is a clone's suffix. */
static const char *find_parameters(const char *declaration, const char *end)
{
    int depth = 0;
    for (const char *at = end; at-- > declaration && (depth || *at != ':');) {
        depth += (*at == ')') - (*at == '(');
        if (*at == '(' && !depth && at[1] != '.')
            return at;
    }
    return end;
}

/* Only a template has a return type. It ends at the last space that is outside all brackets. */
static const char *find_name(const char *declaration, const char *parameters)
{
    const char *name = declaration;
    if (parameters == declaration || parameters[-1] != '>')
        return name;
    int depth = 0;
    for (const char *at = declaration; at < parameters && (depth || !text_starts_with(at, "operator")); at++) {
        depth += (strchr("<([{", *at) != NULL) - (strchr(">)]}", *at) != NULL);
        name = *at == ' ' && !depth ? at + 1 : name;
    }
    return name;
}

char *cxx_declaration_trim(const char *declaration, bool with_parameters)
{
    const char *end = declaration + strlen(declaration), *parameters = find_parameters(declaration, end);
    const char *name = find_name(declaration, parameters);
    return string_format("%.*s", (int)((with_parameters ? end : parameters) - name), name);
}
