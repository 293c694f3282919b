/* Recognises the methods that a compiler wrote itself. Their lines, if they have any, hold nothing to change. */
#pragma once

#include "analyze/findings/search.h"

bool method_is_made_up(const struct finding_search *search, struct code_line line);
