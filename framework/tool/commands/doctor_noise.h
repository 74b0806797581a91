/* The part of `tare doctor` about how steady the machine is. */
#ifndef TR_COMMANDS_DOCTOR_NOISE_H
#define TR_COMMANDS_DOCTOR_NOISE_H

/* Times fixed work for about `seconds`, and prints what it saw and the likely causes. */
void tr_doctor_noise(double seconds);

#endif
