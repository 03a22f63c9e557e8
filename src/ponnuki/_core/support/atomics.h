/* Atomic counters and the few system calls that threads need, for GCC, Clang and MSVC. */
#ifndef PONNUKI_ATOMICS_H
#define PONNUKI_ATOMICS_H

#ifdef _MSC_VER
#include <intrin.h>
#define pn_add(place, amount) _InterlockedExchangeAdd(place, amount)
#define pn_swap(place, value) _InterlockedExchange(place, value)
#define pn_replace(place, old, value) (_InterlockedCompareExchange(place, value, old) == (old))
#define pn_load(place) _InterlockedOr(place, 0)
#define pn_publish(place, pointer) (_InterlockedCompareExchangePointer(place, pointer, NULL) == NULL)
#define pn_published(place) _InterlockedCompareExchangePointer(place, NULL, NULL)
#else
#define pn_add(place, amount) __atomic_fetch_add(place, amount, __ATOMIC_ACQ_REL)
#define pn_swap(place, value) __atomic_exchange_n(place, value, __ATOMIC_ACQ_REL)
#define pn_replace(place, old, value) __sync_bool_compare_and_swap(place, old, value)
#define pn_load(place) __atomic_load_n(place, __ATOMIC_ACQUIRE)
#define pn_publish(place, pointer) __sync_bool_compare_and_swap(place, NULL, pointer)
#define pn_published(place) __atomic_load_n(place, __ATOMIC_ACQUIRE)
#endif

#if defined(_M_X64)
#define pn_relax() _mm_pause()
#elif defined(__x86_64__)
#define pn_relax() __builtin_ia32_pause()
#elif defined(__aarch64__) && defined(__GNUC__)
#define pn_relax() __asm__ __volatile__("isb")
#else
#define pn_relax() ((void)0)
#endif

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>
#define pn_yield() SwitchToThread()
#define pn_process_id() ((long)GetCurrentProcessId())
#else
#include <sched.h>
#include <unistd.h>
#define pn_yield() sched_yield()
#define pn_process_id() ((long)getpid())
#endif

#endif
