# A small pool of native threads that share out the rows of a batch.
#
# Waking a sleeping thread takes a good part of a batch's step, so an idle worker spins briefly before it
# sleeps. Each thread starts on its own rows, which stay in its cache, and then helps with the others'.
# The caller never waits for a worker to start, so a late or missing one costs only time.
#
# One thread at a time may use a pool. The locks and threads are CPython's portable ones, which need no GIL.
# There may be at most 2**30 rows, so that claims past the end still fit in a 32-bit `long`.

cdef extern from "pythread.h" nogil:
    ctypedef void* PyThread_type_lock
    enum: WAIT_LOCK
    PyThread_type_lock PyThread_allocate_lock()
    void PyThread_free_lock(PyThread_type_lock lock)
    int PyThread_acquire_lock(PyThread_type_lock lock, int waits)
    void PyThread_release_lock(PyThread_type_lock lock)
    unsigned long PyThread_start_new_thread(void (*function)(void*) noexcept nogil, void* argument)

cdef extern from "support/atomics.h" nogil:
    long pn_process_id()
    void pn_relax()
    void pn_yield()

cdef enum:
    ROWS_PER_CLAIM = 8
    SPINS_BEFORE_SLEEP = 4000

# A worker's state. The caller sets ASSIGNED and DISMISSED, and may take back an ASSIGNED that the worker has
# not seen; the worker sets the others. ABSENT is zero, so fresh memory holds no threads.
cdef enum:
    ABSENT, IDLE, ASLEEP, ASSIGNED, RUNNING, DISMISSED

# Works on the rows from `first` up to `end`. Calls that run at the same time have different `thread`s.
ctypedef void (*Task)(void* context, int thread, long first, long end) noexcept nogil

cdef struct Worker:
    long state
    long next_row, end_row
    int number
    PyThread_type_lock alarm
    void* pool
    char padding[128]  # keeps workers off each other's cache lines

cdef struct Pool:
    int size  # worker 0 is the calling thread
    long process  # the one in which the threads were started
    Worker* workers
    Task task
    void* context

# thread_pool.pyx says what each of these does.
cdef bint pool_open(Pool* pool, int threads, long rows) noexcept nogil
cdef void pool_wake(Pool* pool) noexcept nogil
cdef void pool_run(Pool* pool, Task task, void* context, long long rows) noexcept nogil
cdef void pool_close(Pool* pool) noexcept nogil
