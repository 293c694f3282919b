/* Tells how much of the time the rules for instructions had too little to go by. */
#pragma once

#include "analyze/findings/search.h"

/* Returns the share of the program's own instructions that no finding has, and that look-ahead saw too little of. */
double unjudged_share(const struct finding_search *search);
