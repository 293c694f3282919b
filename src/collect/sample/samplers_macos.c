#include "collect/sample/sampler.h"

const struct sampler_choice sampler_choices[] = {{&timer_sampler, true}, {&dtrace_sampler}, {0}};
