/* Reads the usual integer arguments without building a Python object or raising. */
#ifndef PONNUKI_INTEGERS_H
#define PONNUKI_INTEGERS_H

#define PN_NOT_PLAIN (-2)

static inline long long pn_python_integer(PyObject *value) {
    int overflow = 0;
    if (!PyLong_CheckExact(value)) return PN_NOT_PLAIN;
    const long long number = PyLong_AsLongLongAndOverflow(value, &overflow);
    return overflow ? PN_NOT_PLAIN : number;
}

/* A timedelta64 counts as a NumPy integer, but is no index. */
#define pn_is_numpy_integer(value) (PyArray_IsScalar(value, Integer) && PyIndex_Check(value))

#endif
