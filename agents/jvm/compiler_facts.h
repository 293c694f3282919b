/* The flags and commands that bound what the JVM's compilers may do. */
#pragma once

void compiler_facts_send(void);

/* Says so if the JVM has switched its compilers off since, as it does when the code cache is full. */
void compiler_facts_send_final(void);
