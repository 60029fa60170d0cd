// Stands before every kernel's source. Tensors hold `Number`s, and all arithmetic is in float.

typedef long long i64;

#if BF16
struct Number {
  unsigned short bits;
  Number() = default;
  __device__ Number(float value) { asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(value)); }
  __device__ operator float() const { return __uint_as_float((unsigned)bits << 16); }
};
#else
typedef float Number;
#endif

#define EACH(i, count) _Pragma("unroll") for (int i = 0; i < (count); i++)

// Neighbours that are read or written in one instruction, so their address must be aligned.
template <typename T, int N>
struct alignas(N * sizeof(T) < 16 ? N * sizeof(T) : 16) Run {
  T at[N];
};

template <typename T, int N>
__device__ void load(float (&to)[N], const T* from) {
  Run<T, N> run = *(const Run<T, N>*)from;
  EACH(i, N) to[i] = run.at[i];
}

template <typename T, int N>
__device__ void store(T* to, const float (&from)[N]) {
  Run<T, N> run;
  EACH(i, N) run.at[i] = from[i];
  *(Run<T, N>*)to = run;
}

// Over each group of neighbouring lanes. The whole warp must call it.
template <int LANES = 32>
__device__ float lane_sum(float value) {
#pragma unroll
  for (int apart = LANES / 2; apart > 0; apart /= 2) value += __shfl_xor_sync(0xffffffff, value, apart);
  return value;
}

__device__ float sigmoid(float x) { return __fdividef(1.0f, 1.0f + __expf(-x)); }
__device__ float silu(float x) { return x * sigmoid(x); }
