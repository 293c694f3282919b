/* Has the JVM write its compilation log into the inbox, and ends that log when nobody reads it. */
#pragma once

/* Sets the flags, unless the user has asked for a log. The JVM has read its options, and has not yet opened its log. */
void jit_log_start(const char *inbox);

/* Tells the collector of the log, if it wants one. Call it when the spool has been opened. */
void jit_log_announce(const char *inbox);

/* Ends the thread that watches for the collector, since the JVM is about to close its log. */
void jit_log_note_exit(void);

/* Makes the JVM stop writing a log that is ours. */
void jit_log_stop(void);
