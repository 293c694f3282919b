/* How the timer agent gets into a program, and how hotasm knows it there. Each platform with the agent has one file. */
#pragma once

#include "collect/program/launch.h"
#include "collect/sample/timer/timer_problems.h"

/* Changes the plan so that the program loads the agent at this path, unless that would harm it. */
struct error *timer_plan_loading(struct launch_plan *plan, const char *agent);

/* Adds the plan's command to the list if timer_plan_loading left it alone. */
void timer_check_command(const struct launch_plan *plan, struct timer_problems *problems);

/* Returns the inode number of our mount namespace, or 0. */
uint64_t timer_mount_namespace(void);

/* Returns our pid for a process of this user that has `inner_pid` in another pid namespace, or 0 if there is none. */
pid_t timer_find_process(uint64_t inner_pid, uint64_t pid_namespace, uid_t user);

/* Returns the advice for sampling what this sampler cannot, as the end of a sentence. */
const char *timer_other_sampler(void);

/*
 * Returns the diagnostic for a run in which no agent was heard from. It is NULL where that is normal, because agents
 * make no file until their first sample.
 */
const char *timer_why_no_agent(void);
