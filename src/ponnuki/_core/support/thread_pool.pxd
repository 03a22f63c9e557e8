# A small pool of native threads that share out the rows of a batch.
#
# Waking a sleeping thread takes a good part of a batch's step, so an idle worker spins briefly before it
# sleeps. Each thread starts on its own rows, which stay in its cache, and then helps with the others'.
# The caller never waits for a worker to start, so a late or missing one costs only time.
#
# One thread at a time may use a pool. The locks and threads are CPython's portable ones, which need no GIL.
# There may be at most 2**30 rows, so that claims past the end still fit in a 32-bit `long`.

from libc.stdlib cimport calloc, free

from ponnuki._core.support.atomics cimport atomic_add, atomic_load, atomic_replace, atomic_swap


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


cdef inline bint pool_open(Pool* pool, int threads, long rows) noexcept nogil:
    """Set up a zeroed pool, with no more threads than can have work. Return False if there is no memory."""
    cdef int size = max(1, min(threads, (rows + ROWS_PER_CLAIM - 1) // ROWS_PER_CLAIM))
    pool.workers = <Worker*>calloc(size, sizeof(Worker))
    pool.size = 0 if pool.workers == NULL else size
    return pool.workers != NULL


cdef inline void do_share(Pool* pool, int thread) noexcept nogil:
    cdef Worker* owner
    cdef int offset
    cdef long first
    for offset in range(pool.size):
        owner = pool.workers + ((thread + offset) % pool.size)
        first = atomic_add(&owner.next_row, ROWS_PER_CLAIM)
        while first < owner.end_row:
            pool.task(pool.context, thread, first, min(first + ROWS_PER_CLAIM, owner.end_row))
            first = atomic_add(&owner.next_row, ROWS_PER_CLAIM)


cdef inline void work(void* argument) noexcept nogil:
    cdef Worker* worker = <Worker*>argument
    cdef long state = IDLE, spins = 0
    while state != DISMISSED:
        state = atomic_load(&worker.state)
        spins += 1
        if state == ASSIGNED and atomic_replace(&worker.state, ASSIGNED, RUNNING):
            do_share(<Pool*>worker.pool, worker.number)
            atomic_swap(&worker.state, IDLE)
            spins = 0
        elif spins > SPINS_BEFORE_SLEEP and atomic_replace(&worker.state, IDLE, ASLEEP):
            PyThread_acquire_lock(worker.alarm, WAIT_LOCK)
            spins = 0
        else:
            pn_relax()
    atomic_swap(&worker.state, ABSENT)


cdef inline void signal_worker(Worker* worker, long state) noexcept nogil:
    if atomic_swap(&worker.state, state) == ASLEEP:
        PyThread_release_lock(worker.alarm)


cdef inline void wait_while(Worker* worker, long state) noexcept nogil:
    cdef long spins = 0
    while atomic_load(&worker.state) == state:
        spins += 1
        if spins > SPINS_BEFORE_SLEEP:
            pn_yield()
        pn_relax()


cdef inline void pool_wake(Pool* pool) noexcept nogil:
    """Start the threads, unless they run already. After a fork, the child must start its own."""
    cdef Worker* worker
    cdef int number
    if pool.size == 1 or pool.process == pn_process_id():
        return
    pool.process = pn_process_id()
    for number in range(1, pool.size):
        worker = pool.workers + number
        worker.pool, worker.number, worker.state = pool, number, ABSENT
        worker.alarm = PyThread_allocate_lock()
        if worker.alarm != NULL:
            PyThread_acquire_lock(worker.alarm, WAIT_LOCK)
            worker.state = IDLE
            if PyThread_start_new_thread(work, worker) == <unsigned long>-1:
                worker.state = ABSENT


cdef inline void pool_run(Pool* pool, Task task, void* context, long long rows) noexcept nogil:
    """Run a task on all the rows, and return when they are done."""
    cdef Worker* worker
    cdef int number
    if pool.size == 1:
        task(context, 0, 0, rows)
        return
    pool.task, pool.context = task, context
    for number in range(pool.size):
        worker = pool.workers + number
        worker.next_row, worker.end_row = (rows * number) // pool.size, (rows * (number + 1)) // pool.size
    for number in range(1, pool.size):
        if atomic_load(&pool.workers[number].state) != ABSENT:
            signal_worker(pool.workers + number, ASSIGNED)
    do_share(pool, 0)
    for number in range(1, pool.size):
        if not atomic_replace(&pool.workers[number].state, ASSIGNED, IDLE):
            wait_while(pool.workers + number, RUNNING)


cdef inline void pool_close(Pool* pool) noexcept nogil:
    cdef Worker* worker
    cdef int number
    if pool.process == pn_process_id():  # a forked child has none of the threads
        for number in range(1, pool.size):
            worker = pool.workers + number
            if atomic_load(&worker.state) != ABSENT:
                signal_worker(worker, DISMISSED)
                wait_while(worker, DISMISSED)
            if worker.alarm != NULL:
                PyThread_free_lock(worker.alarm)
    free(pool.workers)
