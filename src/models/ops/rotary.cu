// `rows` is [rows, WIDTH], and `turns` is [period, HEAD]: a cosine and a sine for each pair.
extern "C" __global__ void rotate(Number* rows, const float* turns, i64 period) {
  const int row = blockIdx.x, column = (blockIdx.y * blockDim.x + threadIdx.x) * 8;
  if (column >= TURNED) return;
  Number* at = rows + (i64)row * WIDTH + column;
  float x[8], turn[8], turned[8];
  load(x, at);
  load(turn, turns + row % (int)period * HEAD + column % HEAD);
  EACH(pair, 4) {
    const int i = 2 * pair;
    turned[i] = x[i] * turn[i] - x[i + 1] * turn[i + 1];
    turned[i + 1] = x[i + 1] * turn[i] + x[i] * turn[i + 1];
  }
  store(at, turned);
}
