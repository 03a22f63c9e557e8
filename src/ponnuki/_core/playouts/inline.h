/* Makes the compiler inline every `cdef inline` function of the module that includes this. A playout that is
   given a constant board size then finds all its arrays and neighbours at constant offsets. */
#include "support/compiler.h"

#undef CYTHON_INLINE
#define CYTHON_INLINE PN_ALWAYS_INLINE
