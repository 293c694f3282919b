#include "hook/libraries.h"

#include "preload/symbols.h"

#include <dlfcn.h>
#include <link.h>

struct search {
    const char *name;
    void *found;
};

static int search_all(struct dl_phdr_info *first_library, size_t size, void *context)
{
    struct search *search = context;
    search->found = symbols_find_next(search->name);
    if (!search->found)
        search->found = symbols_find_any(search->name);
    return true;
}

void *libraries_find(const char *name)
{
    /* The loader keeps its list of libraries still during the callback. */
    struct search search = {.name = name};
    dl_iterate_phdr(search_all, &search);
    return search.found;
}

bool libraries_load(const char *path)
{
    __typeof__(&dlopen) open_library = (__typeof__(&dlopen))libraries_find("dlopen");
    __typeof__(&dlerror) clear_error = (__typeof__(&dlerror))libraries_find("dlerror");
    if (open_library && open_library(path, RTLD_NOW | RTLD_LOCAL))
        return true;
    if (clear_error)
        clear_error();
    return false;
}
