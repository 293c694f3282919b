/*
 * Estimates how many instructions the selected threads ran: the steps of each one's counter, which samples have shown,
 * times the work of a step, which walks have shown. It gives no figure unless that accounts for nearly all they did.
 */
#pragma once

#include "profile/select/selected_walks.h"

/* Adds to the profile's work or sets its gap, and gives the walks their scales. */
void work_estimate_add(struct selected_walks *walks);
