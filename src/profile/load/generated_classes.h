/*
 * Gives the classes that a JVM made at run time names that hold across runs. An address or a counter would split one
 * method between JVMs, and could join two different ones.
 */
#pragma once

#include "profile/load/loaded_recording.h"

/*
 * Renames the classes wherever the recording's code names them. A lambda's class is named after the method that it
 * calls, as in "App$$Lambda/lambda$main$0". A recording of one JVM is left as it is, unless `joins_other_runs` says
 * that it will be merged or compared with other recordings.
 */
void generated_classes_rename(struct loaded_recording *recording, bool joins_other_runs);
