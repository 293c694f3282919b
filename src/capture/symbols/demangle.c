#include "capture/symbols/demangle.h"

#include "base/text.h"
#include "capture/symbols/rust_legacy.h"

/* The demangler keeps its work on the stack, in proportion to the symbol. */
enum { SYMBOL_LENGTH_LIMIT = 8192 };

bool symbol_is_mangled(const char *symbol)
{
    return text_starts_with(symbol, "_Z") || text_starts_with(symbol, "_R");
}

struct method_name demangle(struct arena *arena, const char *symbol)
{
    size_t length = strcspn(symbol, "@");
    bool mangled = symbol_is_mangled(symbol) && length < SYMBOL_LENGTH_LIMIT;
    AUTO_FREE char *bare = mangled ? string_format("%.*s", (int)length, symbol) : NULL;
    char *rust_name = bare ? rust_legacy_demangle(bare) : NULL;
    AUTO_FREE char *name = bare && !rust_name ? demangle_symbol(bare, false) : rust_name;
    if (!name)
        return (struct method_name){.name = arena_intern(arena, symbol)};
    AUTO_FREE char *full = rust_name ? NULL : demangle_symbol(bare, true);
    AUTO_FREE char *with_suffix = string_format("%s%s", name, symbol + length);
    const char *signature = full && text_starts_with(full, name) ? full + strlen(name) : full;
    return (struct method_name){.name = arena_intern(arena, with_suffix), .signature = arena_intern(arena, signature)};
}
