#include "profile/model/recording_store.h"

struct runtime *recording_store_add_runtime(struct recording_store *store)
{
    vector_push(&store->runtimes, arena_zeroed(&store->arena, 1, sizeof(struct runtime)));
    return *vector_last(&store->runtimes);
}

void recording_store_free(struct recording_store *store)
{
    vector_each (runtime, &store->runtimes)
        runtime_free(*runtime);
    vector_free(&store->runtimes);
    arena_free(&store->arena);
}
