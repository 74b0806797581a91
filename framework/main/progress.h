/* Shows on standard error that work is going on: one changing line, or in a log, a few plain ones.
 */
#ifndef TR_MAIN_PROGRESS_H
#define TR_MAIN_PROGRESS_H

#include <stdbool.h>

struct progress {
    bool terminal, showing;
    double last;
};

struct progress tr_progress_begin(void);
void tr_progress_show(struct progress *progress, const char *name, double fraction);
void tr_progress_clear(struct progress *progress);

#endif
