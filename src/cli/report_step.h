/* Reporting, as `report` and `run` share it. */
#pragma once

#include "analyze/source/source_finder.h"
#include "cli/destination.h"
#include "cli/options.h"
#include "view/view.h"

struct report_settings {
    const char *output;
    const struct view *view;
    struct selection selection;
    struct source_options sources;
    struct report_options analysis;
    struct view_options display;
};

#define REPORT_SETTINGS_DEFAULTS                                                                                       \
    ((struct report_settings){.view = view_find("text"), .analysis = REPORT_DEFAULTS, .display = VIEW_DEFAULTS})

extern const struct option_spec report_options[], listing_options[];

#define SYNTAXES "att|intel"
option_parser option_syntax; /* enum syntax */

/* What single options cannot check. */
struct error *selection_check(const struct selection *selection);
struct error *report_settings_check(const struct report_settings *settings);

/* `paths` ends with NULL. *is_empty says that there were neither samples nor code to show. */
struct error *report_step(struct report_settings *settings, const char *const *paths, struct destination *destination,
                          bool *is_empty);

/* Does the same for one recording that is open, and takes over its descriptor. Messages call it `name`. */
struct error *report_step_from_descriptor(struct report_settings *settings, int fd, const char *name,
                                          struct destination *destination);
