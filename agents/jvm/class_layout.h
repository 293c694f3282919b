/* Tells the collector where a class's own instance fields lie. */
#pragma once

#include <jvmti.h>
#include <stdbool.h>

/* Sends the layout. `super` may be NULL. Returns false if the class is not yet prepared. */
bool class_layout_send(jvmtiEnv *jvmti, jclass owner, jclass super);

/* Call this once HotSpot's tables are open. Until then, layouts lack their static fields. */
void class_layout_prepare(void);
