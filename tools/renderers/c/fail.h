// Error handling, with the exit codes that the launcher understands.

#ifndef FAIL_H
#define FAIL_H

#include <farfield.h>

enum { EXIT_BAD_INPUT = 2, EXIT_NO_GRAPHICS = 69 };

// Prints an error and exits.
_Noreturn void fail(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Exits if a call of the kit failed. Otherwise returns whether the call had a result.
bool check(FarfieldStatus status);

#endif
