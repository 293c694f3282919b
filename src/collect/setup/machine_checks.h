/* Finds out what works on this machine, for this user. The checks change nothing. */
#pragma once

#include "collect/setup/check_list.h"

/* Adds the result of every check, in the order in which they are shown. */
void machine_checks_run(struct check_list *checks);
