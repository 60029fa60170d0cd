// A row of `projected` holds a query and its gate for each head, then the keys, then the values.
// Both caches are [KV_HEADS, capacity, HEAD].
#define WIDTH (2 * (HEADS + KV_HEADS) * HEAD)
#define OWN (HEAD / 32)

// A warp for each token and head, with the heads of queries, keys and values in one line.
extern "C" __global__ void place(const Number* projected, const float* q_norm, const float* k_norm, const float* angles,
                                 const i64* slots, Number* queries, Number* keys, Number* values, i64 capacity,
                                 double epsilon) {
  const int token = blockIdx.x, head = blockIdx.y, kv_head = head % KV_HEADS;
  const bool is_query = head < HEADS, is_value = head >= HEADS + KV_HEADS;
  const Number* from = projected + (i64)token * WIDTH + (is_query ? 2 * head : HEADS + head) * HEAD;
  Number* to = is_query ? queries + ((i64)head * gridDim.x + token) * HEAD
                        : (is_value ? values : keys) + (kv_head * capacity + slots[token]) * HEAD;
  const float* weight = is_query ? q_norm : k_norm;
  float x[OWN], squares = 0;
  EACH(i, OWN) x[i] = from[32 * i + threadIdx.x], squares += x[i] * x[i];
  const float inverse = rsqrtf(lane_sum(squares) / HEAD + (float)epsilon);
  EACH(i, OWN) {
    const int at = 32 * i + threadIdx.x;
    if (!is_value) x[i] *= inverse * weight[at];
    if (!is_value && at < 2 * PAIRS) {
      const int twin = (at + PAIRS) % (2 * PAIRS);
      float sine, cosine;
      sincosf(angles[token * PAIRS + at % PAIRS], &sine, &cosine);
      x[i] = x[i] * cosine + (at < PAIRS ? -sine : sine) * (float)from[twin] * inverse * weight[twin];
    }
    to[at] = x[i];
  }
}

// A few tokens, whose slots are read here so that a graph can replay them at any length. Each head of each token has
// `splits` blocks, whose warps share out the keys, each with a running softmax of its own. A block's row of `parts` has
// its weighted sum of values, then its peak, then its total of weights.
#define PART (HEAD + 2)
#define WARPS 32
#define AT_ONCE 2

extern "C" __global__ void __launch_bounds__(32 * WARPS)
    attend_few(const Number* queries, const Number* keys, const Number* values, const i64* slots, float* parts,
               i64 capacity, i64 splits) {
  __shared__ __align__(16) float sums[WARPS][HEAD];
  __shared__ float peaks[WARPS], totals[WARPS];
  const int token = blockIdx.x, head = blockIdx.y / splits, split = blockIdx.y % splits;
  const int warp = threadIdx.y, column = threadIdx.x * OWN, last = slots[token];
  const i64 cache = head / (HEADS / KV_HEADS) * capacity * HEAD + column;
  float query[OWN], sum[OWN] = {}, peak = -1e30f, total = 0;
  load(query, queries + (head * gridDim.x + token) * HEAD + column);
  for (int first = (split * WARPS + warp) * AT_ONCE; first <= last; first += splits * WARPS * AT_ONCE) {
    Run<Number, OWN> key[AT_ONCE], value[AT_ONCE];
    EACH(n, AT_ONCE) {
      key[n] = *(const Run<Number, OWN>*)(keys + cache + min(first + n, last) * HEAD);
      value[n] = *(const Run<Number, OWN>*)(values + cache + min(first + n, last) * HEAD);
    }
    EACH(n, AT_ONCE) if (first + n <= last) {
      float score = 0;
      EACH(i, OWN) score += query[i] * (float)key[n].at[i];
      score = lane_sum(score) * rsqrtf((float)HEAD);
      const float higher = fmaxf(peak, score), kept = __expf(peak - higher), weight = __expf(score - higher);
      EACH(i, OWN) sum[i] = sum[i] * kept + weight * (float)value[n].at[i];
      total = total * kept + weight, peak = higher;
    }
  }
  store(&sums[warp][column], sum);
  if (threadIdx.x == 0) peaks[warp] = peak, totals[warp] = total;
  __syncthreads();

  const int at = warp * 32 + threadIdx.x;
  if (at >= HEAD) return;
  float result = 0, divisor = 0;
  EACH(other, WARPS) peak = fmaxf(peak, peaks[other]);
  EACH(other, WARPS) {
    const float share = __expf(peaks[other] - peak);
    result += share * sums[other][at], divisor += share * totals[other];
  }
  float* part = parts + (token * gridDim.y + blockIdx.y) * PART;
  part[at] = result;
  if (at == 0) part[HEAD] = peak, part[HEAD + 1] = divisor;
}

// Joins the parts of each head of each token, and gates it. A thread for each number.
extern "C" __global__ void join_parts(const Number* projected, const float* parts, Number* output, i64 splits) {
  const int token = blockIdx.x, head = blockIdx.y, at = threadIdx.x;
  const float* own = parts + (token * HEADS + head) * splits * PART;
  const float gate = projected[token * WIDTH + (2 * head + 1) * HEAD + at];
  float peak = -1e30f, result = 0, divisor = 0;
#pragma unroll 8
  for (int split = 0; split < splits; split++) {
    const float* part = own + split * PART;
    const float higher = fmaxf(peak, part[HEAD]), kept = __expf(peak - higher), share = __expf(part[HEAD] - higher);
    result = result * kept + share * part[at], divisor = divisor * kept + share * part[HEAD + 1], peak = higher;
  }
  output[(token * HEADS + head) * HEAD + at] = sigmoid(gate) * result / divisor;
}
