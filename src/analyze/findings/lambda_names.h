/* A lambda's class has only a number, so findings call it by the method that holds its body. */
#pragma once

#include "analyze/findings/search.h"

/* Returns a copy of some receivers, in which each lambda whose body is known has that method's name. */
struct share_list lambdas_name(const struct finding_search *search, struct share_list receivers);
