"""Reading a kernel matrix that has been stored."""

import numpy as np

from svmlab.svm.compute.compiling import compiled
from svmlab.svm.compute.rows import Array, unsigned
from svmlab.svm.compute.tiles import CHUNK


@compiled()
def copy_block(K: Array, columns: Array, rows: Array, block: Array) -> None:
    """block = K[columns][:, rows]"""
    for j in range(len(columns)):
        column = unsigned(columns[j])
        for i in range(len(rows)):
            block[j, i] = K[column, unsigned(rows[i])]


@compiled(fastmath={"contract"})
def weighted_sums(K: Array, columns: Array, rows: Array, weights: Array) -> Array:
    """weights @ K[columns][:, rows], rounded just as `tiles.evaluate` rounds it."""
    total, partial = np.zeros(len(rows)), np.zeros(K.shape[1], K.dtype)
    most = 24 * len(rows) > K.strides[0]  # then whole rows, in vectors, beat picking values
    for j in range(len(columns)):
        column, weight = unsigned(columns[j]), K.dtype.type(weights[j])
        if most:
            for i in range(len(partial)):
                partial[i] += K[column, i] * weight
        else:
            for row in rows:
                partial[unsigned(row)] += K[column, unsigned(row)] * weight
        if (j + 1) % CHUNK == 0 or j + 1 == len(columns):
            for i in range(len(rows)):
                total[i] += partial[unsigned(rows[i])]
                partial[unsigned(rows[i])] = 0
    return total
