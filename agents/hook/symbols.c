#include "hook/symbols.h"

#include <link.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { VERSION_IS_HIDDEN = 0x8000 };

struct symbol_table {
    const ElfW(Sym) * symbols;
    const char *names;
    const ElfW(Half) * versions;
    const uint32_t *gnu_hash, *sysv_hash;
};

struct search {
    const char *name;
    bool is_before_hook;
    void *found;
};

static struct symbol_table table_of(ElfW(Addr) base, const ElfW(Dyn) * entry)
{
    struct symbol_table table = {0};
    for (; entry->d_tag != DT_NULL; entry++) {
        /* glibc relocates these entries, and musl does not. */
        const void *address = (const void *)(entry->d_un.d_ptr + (entry->d_un.d_ptr < base ? base : 0));
        if (entry->d_tag == DT_SYMTAB)
            table.symbols = address;
        else if (entry->d_tag == DT_STRTAB)
            table.names = address;
        else if (entry->d_tag == DT_VERSYM)
            table.versions = address;
        else if (entry->d_tag == DT_GNU_HASH)
            table.gnu_hash = address;
        else if (entry->d_tag == DT_HASH)
            table.sysv_hash = address;
    }
    return table;
}

static bool defines(const struct symbol_table *table, uint32_t index, const char *name)
{
    const ElfW(Sym) *symbol = &table->symbols[index];
    return symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC &&
           !(table->versions && table->versions[index] & VERSION_IS_HIDDEN) &&
           strcmp(table->names + symbol->st_name, name) == 0;
}

/* These two return a symbol's index, or 0. */
static uint32_t find_by_gnu_hash(const struct symbol_table *table, const char *name)
{
    uint32_t bucket_count = table->gnu_hash[0], first_hashed = table->gnu_hash[1], filter_words = table->gnu_hash[2];
    const uint32_t *buckets = table->gnu_hash + 4 + filter_words * (sizeof(ElfW(Addr)) / sizeof(uint32_t));
    const uint32_t *chains = buckets + bucket_count;
    uint32_t hash = 5381;
    for (const char *at = name; *at; at++)
        hash = hash * 33 + (uint8_t)*at;
    for (uint32_t index = bucket_count ? buckets[hash % bucket_count] : 0; index; index++) {
        if (defines(table, index, name))
            return index;
        if (chains[index - first_hashed] & 1)
            break;
    }
    return 0;
}

static uint32_t find_by_scanning(const struct symbol_table *table, const char *name)
{
    for (uint32_t index = 1; table->sysv_hash && index < table->sysv_hash[1]; index++)
        if (defines(table, index, name))
            return index;
    return 0;
}

static int search_library(struct dl_phdr_info *library, size_t size, void *context)
{
    struct search *search = context;
    const ElfW(Dyn) *dynamic = NULL;
    for (int i = 0; i < library->dlpi_phnum; i++)
        if (library->dlpi_phdr[i].p_type == PT_DYNAMIC)
            dynamic = (const ElfW(Dyn) *)(library->dlpi_addr + library->dlpi_phdr[i].p_vaddr);
    if (search->is_before_hook || !dynamic) {
        search->is_before_hook &= dynamic != _DYNAMIC;
        return false;
    }
    struct symbol_table table = table_of(library->dlpi_addr, dynamic);
    if (!table.symbols || !table.names)
        return false;
    uint32_t index = table.gnu_hash ? find_by_gnu_hash(&table, search->name) : find_by_scanning(&table, search->name);
    if (index)
        search->found = (void *)(library->dlpi_addr + table.symbols[index].st_value);
    return index != 0;
}

static void *find(struct search search)
{
    dl_iterate_phdr(search_library, &search);
    return search.found;
}

void *symbols_find(const char *name)
{
    return find((struct search){.name = name});
}

void *symbols_find_next(const char *name, void *_Atomic *known)
{
    if (!*known)
        *known = find((struct search){.name = name, .is_before_hook = true});
    return *known;
}
