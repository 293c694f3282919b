/* Builds a list from malloc's nodes, or from an array of them. */
/* seconds: 0.5 */
/* record: -F 3000 */
#include "trial.h"

struct node {
    struct node *next;
    long value;
};

enum { LENGTH = 1000 };

OPERATION slow(void)
{
    struct node *head = NULL;
    long sum = 0;
    for (int i = 0; i < LENGTH; i++) {
        struct node *node = malloc(sizeof *node); /* finding: allocation */
        *node = (struct node){head, i};
        head = node;
    }
    for (struct node *next; head; head = next) {
        next = head->next;
        sum += head->value;
        free(head);
    }
    return sum;
}

OPERATION mended(void)
{
    static struct node nodes[LENGTH];
    struct node *head = NULL;
    long sum = 0;
    for (int i = 0; i < LENGTH; i++) {
        nodes[i] = (struct node){head, i};
        head = &nodes[i];
    }
    for (; head; head = head->next)
        sum += head->value;
    return sum;
}

int main(int count, char **arguments)
{
    return trial_run(arguments, slow, mended);
}
