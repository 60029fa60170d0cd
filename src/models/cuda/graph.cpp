// at::cuda::CUDAGraph, found at run time: linking libtorch_cuda would make every program need NVIDIA's libraries,
// and its header needs a CUDA toolkit. tch pins one libtorch, and so these names. Each call gives an error or null.

#include <dlfcn.h>

#include <exception>
#include <stdexcept>
#include <string>
#include <utility>

namespace {

template <typename... Arguments>
const char* call(const char* method, void* graph, Arguments... arguments) {
  thread_local std::string error;
  try {
    static void* library = dlopen("libtorch_cuda.so", RTLD_LAZY);
    void* function = dlsym(library, (std::string("_ZN2at4cuda9CUDAGraph") + method).c_str());
    if (!function) throw std::runtime_error(dlerror());
    reinterpret_cast<void (*)(void*, Arguments...)>(function)(graph, arguments...);
    return nullptr;
  } catch (const std::exception& exception) {
    return (error = exception.what()).c_str();
  }
}

const std::pair<unsigned long long, unsigned long long> OWN_POOL{0, 0};
// Another model's thread may use the GPU meanwhile.
const int CAPTURE_THIS_THREAD = 1;

}  // namespace

extern "C" {
const char* gamma_graph_construct(void* graph) { return call("C1Eb", graph, false); }
const char* gamma_graph_begin(void* graph) {
  return call("13capture_beginESt4pairIyyE21cudaStreamCaptureMode", graph, OWN_POOL, CAPTURE_THIS_THREAD);
}
const char* gamma_graph_end(void* graph) { return call("11capture_endEv", graph); }
const char* gamma_graph_replay(void* graph) { return call("6replayEv", graph); }
const char* gamma_graph_destroy(void* graph) { return call("D1Ev", graph); }
}
