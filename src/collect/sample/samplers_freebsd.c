#include "collect/sample/sampler.h"

const struct sampler_choice sampler_choices[] = {{&dtrace_sampler, true}, {0}};
