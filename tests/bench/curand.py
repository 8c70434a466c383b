"""The lab's two timed experiments in CUDA C, on cuRAND's Philox4x32-10, through CuPy."""

import cupy

THREADS, BLOCK = 2**19, 256
SOURCE = r"""
#include <curand_kernel.h>

__device__ double in_circle(double2 u) {
    double x = 2 * u.x - 1, y = 2 * u.y - 1;
    return x * x + y * y < 1 ? 4 : 0;
}

__device__ double direction(double2 u) {
    double radius = 2 * sqrt(u.x * (1 - u.x)), sine, cosine;
    sincospi(2 * u.y, &sine, &cosine);
    double sum = radius * cosine + radius * sine + 1 - 2 * u.x;
    return sum * sum;
}

extern "C" __global__ void average(int samples_each, double *total) {
    curandStatePhilox4_32_10_t state;
    curand_init(0, blockIdx.x * blockDim.x + threadIdx.x, 0, &state);
    double sum = 0;
    for (int i = 0; i < samples_each; i++) sum += TRIAL(curand_uniform2_double(&state));
    for (int lanes = 16; lanes; lanes /= 2) sum += __shfl_down_sync(~0u, sum, lanes);
    if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}
"""


def averager(trial):
    """A function from a sample count to the trial's mean, and one that runs just the kernel and waits for it."""
    kernel, total = cupy.RawKernel(SOURCE.replace("TRIAL", trial), "average"), cupy.zeros(1)

    def launch(samples):
        kernel((THREADS // BLOCK,), (BLOCK,), (cupy.int32(samples // THREADS), total))
        cupy.cuda.runtime.deviceSynchronize()

    def mean(samples):
        total.fill(0)
        launch(samples)
        return total.item() / samples

    return mean, launch
