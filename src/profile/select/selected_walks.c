#include "profile/select/selected_walks.h"

void selected_walks_add(struct selected_walks *walks, const struct walk_record *record)
{
    vector_push(&walks->all, {.record = record});
    walks->profile->damage.records += !observations_decode(record->observations, &vector_last(&walks->all)->tables);
}

void selected_walks_free(struct selected_walks *walks)
{
    vector_each (walk, &walks->all)
        observations_free(&walk->tables);
    vector_free(&walks->all);
    vector_free(&walks->own_samples);
    map_free(&walks->thread_tallies);
}
