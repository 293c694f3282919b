/* How the timer agent gets into a program that hotasm starts. Each platform that has the agent has one file. */
#pragma once

#include "collect/program/launch.h"

struct error *timer_plan_loading(struct launch_plan *plan, const char *agent);

/* What it means that no agent was heard from. NULL where agents make no file until their first sample. */
const char *timer_why_no_agent(void);
