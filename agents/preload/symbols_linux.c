#include "preload/symbols.h"

#include <link.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { OLD_VERSION_BIT = 0x8000 };

/* NOLINTBEGIN(bugprone-reserved-identifier,readability-redundant-declaration): the loader and the linker name these. */
/* Debuggers find the list of libraries by the first of these under glibc, and by the second under musl. */
extern struct r_debug _r_debug __attribute__((weak));
extern struct r_debug *_dl_debug_addr __attribute__((weak));
extern struct next_function __start_next_functions[] __attribute__((visibility("hidden")));
extern struct next_function __stop_next_functions[] __attribute__((visibility("hidden")));
/* NOLINTEND(bugprone-reserved-identifier,readability-redundant-declaration) */

struct symbol_table {
    const Elf64_Sym *symbols;
    const char *names;
    const uint16_t *versions;
    const uint32_t *gnu_hash, *old_hash;
};

static struct symbol_table symbol_table_of(const struct link_map *library)
{
    struct symbol_table table = {0};
    for (const Elf64_Dyn *entry = library->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
        /* glibc relocates most of these in place, and musl none. */
        uintptr_t value = entry->d_un.d_ptr;
        const void *address = (const void *)(value < library->l_addr ? value + library->l_addr : value);
        table.symbols = entry->d_tag == DT_SYMTAB ? address : table.symbols;
        table.names = entry->d_tag == DT_STRTAB ? address : table.names;
        table.versions = entry->d_tag == DT_VERSYM ? address : table.versions;
        table.gnu_hash = entry->d_tag == DT_GNU_HASH ? address : table.gnu_hash;
        table.old_hash = entry->d_tag == DT_HASH ? address : table.old_hash;
    }
    return table;
}

static bool defines(const struct symbol_table *table, uint32_t index, const char *name)
{
    const Elf64_Sym *symbol = &table->symbols[index];
    return symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC &&
           !(table->versions && table->versions[index] & OLD_VERSION_BIT) &&
           strcmp(table->names + symbol->st_name, name) == 0;
}

/* The table has four counts, a Bloom filter, the buckets, and a hash for each symbol that is odd at a bucket's end. */
static uint32_t search_gnu_hash(const struct symbol_table *table, const char *name)
{
    uint32_t hash = 5381, bucket_count = table->gnu_hash[0], first_hashed = table->gnu_hash[1];
    for (const char *at = name; *at; at++)
        hash = hash * 33 + (unsigned char)*at;
    const uint32_t *buckets = table->gnu_hash + 4 + 2 * table->gnu_hash[2], *hashes = buckets + bucket_count;
    for (uint32_t index = bucket_count ? buckets[hash % bucket_count] : 0; index; index++) {
        uint32_t stored = hashes[index - first_hashed];
        if ((stored | 1) == (hash | 1) && defines(table, index, name))
            return index;
        if (stored & 1)
            break;
    }
    return 0;
}

/* Such tables are rare, so only their count of symbols is used. */
static uint32_t search_old_hash(const struct symbol_table *table, const char *name)
{
    for (uint32_t index = 1; index < table->old_hash[1]; index++)
        if (defines(table, index, name))
            return index;
    return 0;
}

static void *find_from(const struct link_map *library, const char *name)
{
    for (; library; library = library->l_next) {
        struct symbol_table table = symbol_table_of(library);
        if (library->l_ld == _DYNAMIC || !table.symbols || !table.names)
            continue;
        uint32_t index = table.gnu_hash   ? search_gnu_hash(&table, name)
                         : table.old_hash ? search_old_hash(&table, name)
                                          : 0;
        if (index)
            return (void *)(library->l_addr + table.symbols[index].st_value);
    }
    return NULL;
}

static const struct link_map *first_library(void)
{
    return &_dl_debug_addr ? _dl_debug_addr->r_map : &_r_debug ? _r_debug.r_map : NULL;
}

bool symbols_program_has_libraries(void)
{
    const struct link_map *program = first_library();
    for (const Elf64_Dyn *entry = program ? program->l_ld : NULL; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_NEEDED)
            return true;
    return false;
}

void *symbols_find_any(const char *name)
{
    return find_from(first_library(), name);
}

void *symbols_find_next(const char *name)
{
    const struct link_map *library = first_library();
    while (library && library->l_ld != _DYNAMIC)
        library = library->l_next;
    return find_from(library, name);
}

void *symbols_address_of(struct next_function *function)
{
    if (!function->address)
        function->address = symbols_find_next(function->name);
    return function->address;
}

void symbols_find_all(void)
{
    for (struct next_function *function = __start_next_functions; function < __stop_next_functions; function++)
        symbols_address_of(function);
}

void symbols_call_in_forked_child(void (*handler)(void))
{
    int (*add)(void (*)(void), void (*)(void), void (*)(void), void *) = NEXT_NAMED("__register_atfork");
    if (!add)
        add = NEXT_NAMED("pthread_atfork");
    if (add)
        add(NULL, NULL, handler, NULL);
}
