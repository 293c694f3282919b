#pragma once

/* Turns off the preloaded hooks. An attach calls this, so that no thread gets two timers. */
void preload_disable(void);
