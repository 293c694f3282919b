/* Profiles the programs in agents/self_test, as a user would, and checks the reports. */
#pragma once

#include "base/error.h"
#include "cli/self_test/results.h"

/* A check that fails is a result, and no error. The results are incomplete if signals_interruption says so. */
struct error *self_test_run(struct test_results *results);
