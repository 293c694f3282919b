/* Builds the diff model from two sets of recordings. */
#pragma once

#include "analyze/model/diff.h"

struct diff_options {
    struct selection selection;
    double threshold; /* The code of loops and methods is compared if they have this percentage on either side. */
    enum syntax syntax;
    uint32_t expected_status; /* A program that exits with any other status has failed. */
};

/* One side: a name for messages, and the paths of one or more recordings, which end with NULL. */
struct diff_input {
    const char *name;
    const char *const *paths;
};

/* It owns a diff, and all that the diff points into. */
struct diff_builder;

/* The caller frees `*result`, after an error too. */
struct error *diff_build(const struct diff_input inputs[SIDE_COUNT], const struct diff_options *options,
                         struct diff_builder **result);

NEVER_NULL const struct diff *diff_builder_result(const struct diff_builder *builder);

void diff_builder_free(struct diff_builder *builder);
DEFINE_AUTO_POINTER(struct diff_builder, diff_builder_free)
