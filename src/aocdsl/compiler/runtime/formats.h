/* Values as text. Python does the unusual cases, and each call to it costs as much as a hundred usual ones. */
#pragma once

#include "digits.h"
#include "sets.h"

ROUTINE Str int_to_str(Machine *m, Int value);

ROUTINE Str float_format(Machine *m, double x, Str spec);
ROUTINE Str int_format(Machine *m, Int value, Str spec);
ROUTINE Str str_format(Machine *m, Str s, Str spec);
ROUTINE Str value_repr(Machine *m, const Type *type, const Word *value);
