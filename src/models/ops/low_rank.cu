// `down` is [RANK, INPUTS], and `up` is [RANK, OUTPUTS]. `low` is [tokens, RANK].

// A block of THREADS threads for each number of `low`.
extern "C" __global__ void __launch_bounds__(THREADS) project_down(const Number* input, const Number* down, float* low) {
  __shared__ float warps[THREADS / 32];
  const int rank = blockIdx.x, token = blockIdx.y;
  float sum = 0;
  EACH(turn, (INPUTS / 8 + THREADS - 1) / THREADS) {
    const int column = (turn * THREADS + threadIdx.x) * 8;
    if (column < INPUTS) {
      float x[8], weight[8];
      load(x, input + token * INPUTS + column);
      load(weight, down + rank * INPUTS + column);
      EACH(i, 8) sum += x[i] * weight[i];
    }
  }
  sum = lane_sum(sum);
  if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x > 0) return;
  for (int warp = 1; warp < THREADS / 32; warp++) sum += warps[warp];
  low[token * RANK + rank] = sum;
}

// A thread for each number of `output`.
extern "C" __global__ void __launch_bounds__(THREADS) add_up(const float* low, const Number* up, Number* output) {
  const int column = blockIdx.x * THREADS + threadIdx.x, token = blockIdx.y;
  if (column >= OUTPUTS) return;
  float sum = output[token * OUTPUTS + column];
#pragma unroll 64
  for (int rank = 0; rank < RANK; rank++) sum += low[token * RANK + rank] * (float)up[rank * OUTPUTS + column];
  output[token * OUTPUTS + column] = sum;
}
