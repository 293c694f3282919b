#pragma once

/* For an attach to a process that we were once preloaded into: its threads must not get two timers each. */
void preload_disable(void);
