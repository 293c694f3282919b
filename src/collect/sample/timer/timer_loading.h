/* How the timer agent gets into a program that hotasm starts. Each platform that has the agent has one file. */
#pragma once

#include "collect/program/launch.h"

/* Changes the plan so that the program loads the agent at this path. It fails if the program cannot. */
struct error *timer_plan_loading(struct launch_plan *plan, const char *agent);

/*
 * Returns the diagnostic for a run in which no agent was heard from. It is NULL where that is normal, because agents
 * make no file until their first sample.
 */
const char *timer_why_no_agent(void);
