/* Notices which files any process changes or opens. Only Linux tells. */
#ifndef TR_OS_NOTICE_H
#define TR_OS_NOTICE_H

#include "base/text.h"

struct notice {
    int fd;
    bool opens;             /* and not changes */
    struct strings folders; /* by the kernel's number for each, from 1 */
};

struct notice tr_notice_open(bool opens);

/* With `deep`, also the nearest thousand folders below it, but for hidden ones. */
void tr_notice_folder(struct notice *notice, const char *folder, bool deep);

void tr_notice_close(struct notice *notice,
                     struct strings *paths); /* adds those files, once each */

#endif
