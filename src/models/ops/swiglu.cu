// `both` is [rows, 2 * WIDTH], and `output` is [rows, WIDTH].
extern "C" __global__ void swiglu(const Number* both, Number* output) {
  const i64 row = blockIdx.x, column = (blockIdx.y * blockDim.x + threadIdx.x) * 8;
  if (column >= WIDTH) return;
  float gate[8], up[8];
  load(gate, both + row * 2 * WIDTH + column);
  load(up, both + row * 2 * WIDTH + WIDTH + column);
  EACH(i, 8) up[i] *= silu(gate[i]);
  store(output + row * WIDTH + column, up);
}
