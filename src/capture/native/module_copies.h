/* Shares one budget among the copies of a live run's files. Files with samples come first. */
#pragma once

#include "capture/native/module_set.h"

/* These copy what may go away: a file when it is first mapped, and a file with its debug files at its first sample. */
void module_copies_add_mapped(struct module_set *set, struct module *module);
void module_copies_add_sampled(struct module_set *set, struct module *module, const char *root);
