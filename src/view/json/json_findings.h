/* Findings as JSON, for a report and for a diff. */
#pragma once

#include "analyze/model/finding.h"
#include "view/common/json_writer.h"

void json_write_finding(struct json *json, const char *key, const struct finding *finding);

/* Writes the fields "findings" and "findings_limit". */
void json_write_findings(struct json *json, const struct findings *findings);
