/* Adds call sites and paths to a profile, each only once. */
#pragma once

#include "profile/model/calls.h"

/* Start with all zeros but for `calls`. */
struct calls_builder {
    struct calls *calls;
    struct map site_numbers, path_numbers;
};

/* Finds or adds the site, and returns its number. */
uint32_t calls_builder_add_site(struct calls_builder *builder, struct call_site site);

/* Adds the path, or adds its tally to that of an equal one, and returns its number. */
uint32_t calls_builder_add_path(struct calls_builder *builder, struct call_path path);

void calls_builder_free(struct calls_builder *builder);
