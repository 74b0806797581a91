/* A commit can loosen the gate that judges it. This finds how the old side would have had it. */
#ifndef TR_COMMANDS_FORMER_H
#define TR_COMMANDS_FORMER_H

#include "tool/commands/gate.h"

/* Reads the old side's file of flags into gate->former, if the sides are copies that tare made. */
void tr_read_former_gate(struct gate *gate, const struct side_program *sides);

/* Once the cases are chosen: adds to gate->warnings what else than its rules the file changed. */
void tr_warn_of_changed_flags(struct gate *gate);

#endif
