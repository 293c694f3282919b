#include "import/common/sample_overlap.h"

#include "base/clock.h"

/* The probes are a file's first samples, and those whose times have some hashes, which any form of it agrees on. */
enum { FIRST_PROBES = 64, PROBE_RARITY = 256 };

/* Files that were recorded side by side share a few times by chance. */
#define SMALLEST_SHARED_PART 0.1

void sample_overlap_begin_file(struct sample_overlap *overlap, const char *name)
{
    vector_push(&overlap->files, {.name = name});
}

void sample_overlap_add(struct sample_overlap *overlap, const struct sample *sample, uint64_t count)
{
    struct sampled_file *file = vector_last(&overlap->files);
    /* Text has no finer times. */
    uint64_t time = sample->time / MICROSECOND;
    if (time && (file->sample_count < FIRST_PROBES || hash_bytes(&time, sizeof time) % PROBE_RARITY == 0))
        map_set(&file->probes, time, sample->event, sample->tid + UINT64_C(1));
    file->sample_count += count;
    file->has_times |= time > 0;
}

static bool share_samples(const struct map *a, const struct map *b)
{
    size_t shared = 0;
    for (size_t i = 0; i < a->capacity; i++) {
        uint64_t own = a->entries[i].value, other = own ? map_get(b, a->entries[i].first, a->entries[i].second) : 0;
        /* A file without threads has all its samples in thread 0. */
        shared += other && (own == other || own == 1 || other == 1);
    }
    return (double)shared > SMALLEST_SHARED_PART * (double)MIN(a->count, b->count);
}

const char *sample_overlap_find(const struct sample_overlap *overlap)
{
    const struct sampled_file *last = vector_last(&overlap->files);
    for (const struct sampled_file *file = overlap->files.items; file < last; file++)
        if (share_samples(&file->probes, &last->probes))
            return file->name;
    return NULL;
}

const char *sample_overlap_suspect(const struct sample_overlap *overlap)
{
    const struct sampled_file *last = vector_last(&overlap->files);
    for (const struct sampled_file *file = overlap->files.items; file < last; file++)
        if (last->sample_count && file->sample_count == last->sample_count && !(file->has_times && last->has_times))
            return file->name;
    return NULL;
}

void sample_overlap_free(struct sample_overlap *overlap)
{
    vector_each (file, &overlap->files)
        map_free(&file->probes);
    vector_free(&overlap->files);
}
