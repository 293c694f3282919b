/* Notices when two imported files hold the same samples, as a perf.data and its own text do. */
#pragma once

#include "base/map.h"
#include "recording/samples.h"

struct sampled_file {
    const char *name;
    uint64_t sample_count;
    bool has_times;
    struct map probes; /* It gives the thread, plus 1, for the time and the event of a few of the samples. */
};

/* All zeros is the state before the first file. */
struct sample_overlap {
    VECTOR(struct sampled_file) files;
};

/* The samples that follow are this file's. `name` must outlive the state. */
void sample_overlap_begin_file(struct sample_overlap *overlap, const char *name);

void sample_overlap_add(struct sample_overlap *overlap, const struct sample *sample, uint64_t count);

/* Returns the name of an earlier file that has a notable part of the last file's samples, or NULL. */
const char *sample_overlap_find(const struct sample_overlap *overlap);

/* Without times to go by, only an equal count of samples is a hint. Returns that file's name, or NULL. */
const char *sample_overlap_suspect(const struct sample_overlap *overlap);

void sample_overlap_free(struct sample_overlap *overlap);
