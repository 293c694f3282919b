#include "capture/native/module_copies.h"

#include "base/clock.h"

/* Most mapped files never get a sample, so they may take only a part of the whole. */
enum { COPIES_LIMIT = 256 << 20, UNSAMPLED_COPIES_LIMIT = 64 << 20 };

#define IDLE_TIME SECOND

struct request {
    struct module_copies *copies;
    struct module *module;
};

struct usage {
    size_t all, unsampled;
};

static void count_in(struct usage *usage, const struct module *module, size_t size)
{
    usage->all += size;
    usage->unsampled += module->is_sampled ? 0 : size;
}

static bool is_within_limits(struct usage wanted, struct usage freed)
{
    return wanted.all - freed.all <= COPIES_LIMIT && wanted.unsampled - freed.unsampled <= UNSAMPLED_COPIES_LIMIT;
}

static bool may_give_way(const struct module *module, const struct request *request)
{
    if (module == request->module || !module->copied_size || module_needs_servers(module))
        return false;
    if (request->module->is_sampled && !module->is_sampled)
        return true;
    /* The samples of a process that has only just ended may be yet to come. */
    const struct module_file *file = &module->file;
    return file->last_use + IDLE_TIME < clock_now() ||
           (file->last_use < request->copies->released_at && !module_file_is_still_mapped(file));
}

static int least_needed_first(const void *left, const void *right)
{
    const struct module *a = *(struct module *const *)left, *b = *(struct module *const *)right;
    ORDER_BY(a->is_sampled, b->is_sampled);
    ORDER_BY(a->file.last_use, b->file.last_use);
    return 0;
}

/* Drops nothing unless that makes enough room. */
static bool make_room(const struct request *request, struct usage wanted)
{
    AUTO(vector_free) VECTOR(struct module *) spare = {0};
    vector_each (module, &request->copies->modules)
        if (may_give_way(*module, request))
            vector_push(&spare, *module);
    vector_sort(&spare, least_needed_first);
    struct usage freed = {0};
    size_t count = 0;
    for (; count < spare.count && !is_within_limits(wanted, freed); count++)
        count_in(&freed, spare.items[count], spare.items[count]->copied_size);
    if (!is_within_limits(wanted, freed))
        return false;
    for (size_t i = 0; i < count; i++)
        module_drop_copy(spare.items[i], request->copies->writer);
    return true;
}

static bool take_room(void *context, size_t size)
{
    const struct request *request = context;
    struct usage wanted = {0};
    count_in(&wanted, request->module, size);
    vector_each (module, &request->copies->modules)
        count_in(&wanted, *module, (*module)->copied_size);
    if (!is_within_limits(wanted, (struct usage){0}) && !make_room(request, wanted))
        return false;
    request->module->copied_size += size;
    return true;
}

void module_copies_add_mapped(struct module_copies *copies, struct module *module)
{
    vector_push(&copies->modules, module);
    struct request request = {.copies = copies, .module = module};
    module_copy_file(module, (struct copy_budget){.take = take_room, .context = &request});
}

void module_copies_add_sampled(struct module_copies *copies, struct module *module, const char *root)
{
    if (module->is_sampled)
        return;
    module->is_sampled = true;
    struct request request = {.copies = copies, .module = module};
    const struct copy_budget budget = {.take = take_room, .context = &request};
    module_copy_file(module, budget);
    module_copy_debug_files(module, root, budget);
}

void module_copies_free(struct module_copies *copies)
{
    vector_free(&copies->modules);
}
