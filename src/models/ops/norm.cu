// A row of THREADS threads for each row of WIDTH numbers, and ROWS rows a block.

__device__ float row_sum(float value) {
  value = lane_sum(value);
  if (THREADS == 32) return value;
  __shared__ float warps[ROWS][THREADS / 32];
  __syncthreads();
  if (threadIdx.x % 32 == 0) warps[threadIdx.y][threadIdx.x / 32] = value;
  __syncthreads();
  float sum = 0;
  EACH(warp, THREADS / 32) sum += warps[threadIdx.y][warp];
  return sum;
}

// `addend` and `sum` are both null or neither. With no `bias`, it is an RMS norm.
extern "C" __global__ void __launch_bounds__(THREADS* ROWS)
    add_norm(const Number* input, const Number* addend, const float* weight, const float* bias, Number* sum,
             Number* normed, i64 rows, double epsilon) {
  const i64 row = (i64)blockIdx.x * ROWS + threadIdx.y, column = threadIdx.x * 8, at = row * WIDTH + column;
  const bool inside = row < rows && column < WIDTH;
  float x[8] = {}, scale[8] = {}, shift[8] = {};
  if (inside) {
    load(x, input + at);
    load(scale, weight + column);
    if (bias) load(shift, bias + column);
    if (addend) {
      float other[8];
      load(other, addend + at);
      EACH(i, 8) x[i] += other[i];
      store(sum + at, x);
    }
  }
  if (bias) {
    float total = 0;
    EACH(i, 8) total += x[i];
    const float mean = row_sum(total) / WIDTH;
    if (inside) EACH(i, 8) x[i] -= mean;
  }
  float squares = 0;
  EACH(i, 8) squares += x[i] * x[i];
  const float inverse = rsqrtf(row_sum(squares) / WIDTH + (float)epsilon);
  EACH(i, 8) x[i] = x[i] * inverse * scale[i] + shift[i];
  if (inside) store(normed + at, x);
}
