/* Adds the tables of selected walks up, in the code that they are of. */
#pragma once

#include "profile/select/selected_walks.h"

/* `found` finds the sums again, from one recording to the next. */
void walk_sums_add(const struct selected_walks *walks, struct code_builder *codes, struct address_spaces *spaces,
                   struct map *found);

/* Puts the sites of each code in order, once all recordings have been added. */
void walk_sums_sort(struct profile *profile);
