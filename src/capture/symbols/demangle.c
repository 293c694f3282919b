#include "capture/symbols/demangle.h"

#include "base/text.h"

/* The demangler keeps its work on the stack, in proportion to the symbol. */
enum { SYMBOL_LENGTH_LIMIT = 4096 };

struct method_name demangle(struct arena *arena, const char *symbol)
{
    size_t length = strcspn(symbol, "@");
    bool mangled = (text_starts_with(symbol, "_Z") || text_starts_with(symbol, "_R")) && length < SYMBOL_LENGTH_LIMIT;
    AUTO_FREE char *bare = mangled ? string_format("%.*s", (int)length, symbol) : NULL;
    AUTO_FREE char *name = bare ? demangle_symbol(bare, false) : NULL;
    if (!name)
        return (struct method_name){.name = arena_intern(arena, symbol)};
    AUTO_FREE char *full = demangle_symbol(bare, true);
    AUTO_FREE char *with_suffix = string_format("%s%s", name, symbol + length);
    const char *signature = full && text_starts_with(full, name) ? full + strlen(name) : full;
    return (struct method_name){.name = arena_intern(arena, with_suffix), .signature = arena_intern(arena, signature)};
}
