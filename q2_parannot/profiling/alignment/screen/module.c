/* The Python binding: checks arguments, then works without the GIL. See _kmers.pyi. */
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "kmers.h"

static KmerFilter filter_in(const Py_buffer *table) {
    return (KmerFilter){table->buf, (size_t)table->len / (BLOCK_WORDS * sizeof(uint32_t))};
}

static PyObject *py_add(PyObject *Py_UNUSED(module), PyObject *args) {
    Py_buffer table;
    const uint8_t *bases;
    Py_ssize_t length;
    if (!PyArg_ParseTuple(args, "w*y#", &table, &bases, &length)) return NULL;
    KmerFilter filter = filter_in(&table);
    Py_BEGIN_ALLOW_THREADS
    if (filter.block_count) filter_add(filter, bases, (size_t)length);
    Py_END_ALLOW_THREADS
    PyBuffer_Release(&table);
    Py_RETURN_NONE;
}

static PyObject *py_may_align(PyObject *Py_UNUSED(module), PyObject *args) {
    Py_buffer table;
    const uint8_t *text;
    const int64_t (*spans)[2];
    Py_ssize_t text_length, span_bytes;
    if (!PyArg_ParseTuple(args, "y*y#y#", &table, &text, &text_length, &spans, &span_bytes))
        return NULL;
    KmerFilter filter = filter_in(&table);
    Py_ssize_t count = span_bytes / (Py_ssize_t)sizeof *spans;
    PyObject *result = PyBytes_FromStringAndSize(NULL, count);
    if (result) {
        char *keep = PyBytes_AsString(result);
        Py_BEGIN_ALLOW_THREADS
        for (Py_ssize_t r = 0; r < count; r++) {
            int64_t start = spans[r][0], end = spans[r][1];
            bool can_tell = filter.block_count && 0 <= start && start <= end && end <= text_length;
            keep[r] = !can_tell || read_may_align(filter, text + start, (size_t)(end - start));
        }
        Py_END_ALLOW_THREADS
    }
    PyBuffer_Release(&table);
    return result;
}

static PyMethodDef methods[] = {
    {"add", py_add, METH_VARARGS, NULL},
    {"may_align", py_may_align, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_kmers", .m_methods = methods};

PyMODINIT_FUNC PyInit__kmers(void) { return PyModuleDef_Init(&definition); }
