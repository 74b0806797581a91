/* The designs of CPU on which an event means something other than its name says. */
#ifndef TR_OS_DESIGN_H
#define TR_OS_DESIGN_H

enum cpu_design { OTHER_DESIGN, AMD_ZEN };

enum cpu_design tr_cpu_design(void);

#endif
