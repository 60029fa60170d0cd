// A token's channels are its queries, its keys and its values, head after head.
#define KEYS (KEY_HEADS * KEY)
#define CHANNELS (2 * KEYS + VALUE_HEADS * VALUE)

// The convolution's inputs: the TAPS - 1 `earlier` rows, and then a row for each token of the pass.
struct Inputs {
  const Number *earlier, *tokens;
  i64 stride;
  __device__ const Number* row(i64 at) const {
    return at < TAPS - 1 ? earlier + at * CHANNELS : tokens + (at - (TAPS - 1)) * stride;
  }
};

template <int WIDTH>
__device__ void convolve_head(Inputs inputs, const float* taps, float* output, int first, bool unit, float scale) {
  const int channel = first + threadIdx.x * (WIDTH / 32);
  float x[WIDTH / 32] = {}, squares = 0;
  EACH(tap, TAPS) {
    const Number* input = inputs.row(blockIdx.x + tap) + channel;
    float weight[WIDTH / 32];
    load(weight, taps + tap * CHANNELS + channel);
    EACH(i, WIDTH / 32) x[i] += (float)input[i] * weight[i];
  }
  EACH(i, WIDTH / 32) x[i] = silu(x[i]), squares += x[i] * x[i];
  if (unit) scale *= rsqrtf(lane_sum(squares) + 1e-6f);
  EACH(i, WIDTH / 32) x[i] *= scale;
  store(output + (i64)blockIdx.x * CHANNELS + channel, x);
}

// A warp for each token and head. `taps` is [TAPS, CHANNELS].
extern "C" __global__ void convolve(const Number* earlier, const Number* projected, const float* taps, float* output,
                                    i64 stride) {
  const Inputs inputs = {earlier, projected, stride};
  const int head = blockIdx.y * blockDim.y + threadIdx.y, value_head = head - 2 * KEY_HEADS;
  if (value_head < 0) {
    convolve_head<KEY>(inputs, taps, output, head * KEY, true, head < KEY_HEADS ? rsqrtf((float)KEY) : 1.0f);
  } else if (value_head < VALUE_HEADS) {
    convolve_head<VALUE>(inputs, taps, output, 2 * KEYS + value_head * VALUE, false, 1.0f);
  }
}

// The rows of a head's memory, [VALUE, KEY], never mix. So 8 lanes hold a row in registers from the first token to
// the last, and a block of 16 rows shares a tile of tokens.
#define TILE 32
#define RUNS (KEY / 32)

// `memory` and `earlier` are left as they are after the first `lasting` tokens. A graph cannot know how many those are,
// so the count is read here.
extern "C" __global__ void __launch_bounds__(128)
    scan(const float* qkv, const Number* projected, const float* rate, const float* dt_bias, const i64* lasting_tokens,
         Number* earlier, float* memory, float* output, i64 tokens, i64 stride) {
  const Number* gates = projected + CHANNELS + VALUE_HEADS * VALUE;
  const i64 lasting = *lasting_tokens;
  __shared__ __align__(16) float queries[TILE][KEY], keys[TILE][KEY];
  __shared__ float values[TILE][16], decays[TILE], betas[TILE];
  const int head = blockIdx.y, key_head = head / (VALUE_HEADS / KEY_HEADS), thread = threadIdx.x;
  const int row = blockIdx.x * 16 + thread / 8, column = thread % 8 * 4;
  float* own = memory + (head * VALUE + row) * KEY + column;
  float state[RUNS][4];
  EACH(run, RUNS) load(state[run], own + 32 * run);

  for (i64 first = 0; first < tokens; first += TILE) {
    const int count = min((i64)TILE, tokens - first);
    const float* tile = qkv + first * CHANNELS;
    __syncthreads();
    EACH(turn, TILE * KEY / 4 / 128) {
      const int at = (turn * 128 + thread) * 4, token = at / KEY, i = at % KEY;
      if (token < count) {
        *(float4*)&queries[token][i] = *(const float4*)(tile + token * CHANNELS + key_head * KEY + i);
        *(float4*)&keys[token][i] = *(const float4*)(tile + token * CHANNELS + KEYS + key_head * KEY + i);
      }
    }
    EACH(turn, TILE * 16 / 128) {
      const int token = turn * 8 + thread / 16, i = thread % 16;
      if (token < count) values[token][i] = tile[token * CHANNELS + 2 * KEYS + head * VALUE + blockIdx.x * 16 + i];
    }
    if (thread < count) {
      const Number* gate = gates + (first + thread) * stride + head;
      const float a = (float)gate[VALUE_HEADS] + dt_bias[head];
      betas[thread] = sigmoid(gate[0]);
      decays[thread] = expf(-rate[head] * (a > 20 ? a : log1pf(expf(a))));
    }
    __syncthreads();

#pragma unroll 4
    for (int token = 0; token < count; token++) {
      float key[RUNS][4], query[RUNS][4], recalled[4] = {}, read[4] = {};
      EACH(run, RUNS) load(key[run], &keys[token][32 * run + column]);
      EACH(run, RUNS) load(query[run], &queries[token][32 * run + column]);
      EACH(run, RUNS) EACH(i, 4) recalled[i] += state[run][i] * key[run][i];
      const float decay = decays[token];
      const float held = decay * lane_sum<8>((recalled[0] + recalled[1]) + (recalled[2] + recalled[3]));
      const float change = (values[token][thread / 8] - held) * betas[token];
      EACH(run, RUNS) EACH(i, 4) {
        state[run][i] = state[run][i] * decay + key[run][i] * change;
        read[i] += state[run][i] * query[run][i];
      }
      const float result = lane_sum<8>((read[0] + read[1]) + (read[2] + read[3]));
      if (column == 0) output[((first + token) * VALUE_HEADS + head) * VALUE + row] = result;
      if (first + token + 1 == lasting) EACH(run, RUNS) store(own + 32 * run, state[run]);
    }
  }

  const Inputs inputs = {earlier, projected, stride};
  const int threads = gridDim.x * gridDim.y * 128;
  for (int channel = (head * gridDim.x + blockIdx.x) * 128 + thread; channel < CHANNELS; channel += threads) {
    Number kept[TAPS - 1];
    EACH(at, TAPS - 1) kept[at] = inputs.row(lasting + at)[channel];
    EACH(at, TAPS - 1) earlier[at * CHANNELS + channel] = kept[at];
  }
}

// A warp for each token and head.
extern "C" __global__ void gated_norm(const float* input, const Number* gates, const float* weight, Number* output,
                                      i64 gate_stride, double epsilon) {
  const int head = blockIdx.y * blockDim.y + threadIdx.y, column = threadIdx.x * (VALUE / 32);
  if (head >= VALUE_HEADS) return;
  const i64 at = ((i64)blockIdx.x * VALUE_HEADS + head) * VALUE + column;
  const Number* gate = gates + blockIdx.x * gate_stride + head * VALUE + column;
  float x[VALUE / 32], squares = 0;
  load(x, input + at);
  EACH(i, VALUE / 32) squares += x[i] * x[i];
  const float inverse = rsqrtf(lane_sum(squares) / VALUE + (float)epsilon);
  EACH(i, VALUE / 32) x[i] *= inverse * weight[column + i] * silu(gate[i]);
  store(output + at, x);
}
