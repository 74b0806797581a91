/* The commands of `tare`. Each gets its own name as argv[0] and returns the exit code. */
#ifndef TR_COMMANDS_COMMANDS_H
#define TR_COMMANDS_COMMANDS_H

int tr_compare_command(int argc, char **argv);
int tr_diff_command(int argc, char **argv);
int tr_report_command(int argc, char **argv);
int tr_export_command(int argc, char **argv);
int tr_merge_command(int argc, char **argv);
int tr_doctor_command(int argc, char **argv);

#endif
