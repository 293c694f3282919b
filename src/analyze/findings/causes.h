/* Adds up a cost by the lines of the user's own code that cause it, and by names such as those of classes. */
#pragma once

#include "analyze/findings/search.h"

struct line_share {
    struct code_line line;
    struct code_place place; /* This is the hottest instruction that is known to work for the line, if any. */
    double share, place_share;
};

typedef VECTOR(struct named_share) named_share_vector;

/* All zeros is empty. */
struct causes {
    VECTOR(struct line_share) lines;
    named_share_vector names;
    struct map line_numbers, name_numbers;
    double total;    /* This includes what no line has. */
    double inferred; /* This much has its line from the calls in the code, and not from a stack. */
    /* These are the shares without a line, by the function that they are in, until causes_infer has looked for callers.
     */
    named_share_vector orphans;
    struct map orphan_numbers;
};

static inline double piece_share(const struct finding_search *search, const struct time_piece *piece)
{
    return report_share(search->report, &piece->tally, 0);
}

/* Adds to a line, which may be all NULL, but not to the total. */
void causes_add_line(struct causes *causes, struct code_line line, struct code_place place, double share);

/* `name` must be interned. NULL adds nothing. */
void causes_add_name(struct causes *causes, const char *name, double share);

/* Adds to the total and to `own`. If that is all NULL, the piece's function is kept among the orphans. */
void causes_add_piece(const struct finding_search *search, struct causes *causes, const struct time_piece *piece,
                      struct code_line own);

/* Returns what no line has. */
double causes_unplaced(const struct causes *causes);

/* Puts the greatest lines and names first. Nothing may be added afterwards. */
void causes_sort(struct causes *causes);

/* Adds a finding at the greatest line, or at none if that is in doubt. The causes must be sorted. */
struct finding *causes_to_finding(struct finding_search *search, const struct causes *causes, enum finding_kind kind,
                                  enum certainty certainty, const char *summary);

/* Adds evidence on the lines, if there is more to say than the finding's own line. */
void causes_tell_lines(struct finding_search *search, struct finding *finding, const struct causes *causes);

/* Returns "a (60%), b (30%)" for the greatest names, with shares of the total, or NULL if there are none. */
const char *causes_list_names(struct finding_search *search, const struct causes *causes);

void causes_free(struct causes *causes);
