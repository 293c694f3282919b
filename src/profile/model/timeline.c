#include "profile/model/timeline.h"

void timeline_free(struct timeline *timeline)
{
    vector_free(&timeline->cells);
    vector_free(&timeline->threads);
    vector_free(&timeline->spans);
    vector_free(&timeline->slices);
}
